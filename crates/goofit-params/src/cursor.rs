//! A position in the function table and the four arrays.

use bytemuck::{Pod, Zeroable};

/// The five cursors. At a node, each of the four array cursors is the index of its block's count.
///
/// The default is the root's position. The layout is that of five C `unsigned int`s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Cursor {
    /// The index in the function table.
    pub function: u32,
    /// The index in the parameters.
    pub parameter: u32,
    /// The index in the constants.
    pub constant: u32,
    /// The index in the observables.
    pub observable: u32,
    /// The index in the normalisations.
    pub normalisation: u32,
}

/// How many values follow the count in each of one node's four blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Counts {
    /// The number of parameters.
    pub parameters: u32,
    /// The number of constants, including the offset of a shared block.
    pub constants: u32,
    /// The number of observables.
    pub observables: u32,
    /// The number of normalisation slots.
    pub normalisations: u32,
}

impl Cursor {
    /// The position one node later, if the node here has these counts.
    #[inline]
    pub(crate) fn after(self, counts: Counts) -> Self {
        Self {
            function: self.function + 1,
            parameter: self.parameter + counts.parameters + 1,
            constant: self.constant + counts.constants + 1,
            observable: self.observable + counts.observables + 1,
            normalisation: self.normalisation + counts.normalisations + 1,
        }
    }
}
