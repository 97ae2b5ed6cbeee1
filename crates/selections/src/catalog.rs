//! What lines can be written about: containers, and their columns.

use bytemuck::Pod;
use hadrix_abi::{ConstPtr, Kernel, Opaque, Source};
use hadrix_event_model::device::batch::Span;
use hadrix_event_model::device::select::ViewArgs;
use hadrix_expr::Unit;

/// The name that puts a line on whole events.
pub(crate) const EVENTS: &str = "events";

/// The unit that a catalog writes as `text`.
pub(crate) fn unit(text: &str) -> Unit {
    if text.is_empty() { Unit::NONE } else { Unit::parse(text).unwrap_or(Unit::UNKNOWN) }
}

/// How a column is stored. Lines compute in double precision whatever it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnType {
    /// `float`. It may be NaN, with which every comparison is false.
    F32,
    /// `u32`.
    U32,
    /// `u64`, exact in a line up to 2^53.
    U64,
    /// A `u32` that is 0 or 1, and a condition in a line.
    Flag,
}

/// A variable that lines can use.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ColumnInfo {
    /// Its name in a line.
    pub name: String,
    /// How it is stored.
    pub kind: ColumnType,
    /// Its unit, such as `mm`, or nothing for a pure number.
    pub unit: String,
    /// What it means, in a few words.
    pub meaning: String,
}

impl ColumnInfo {
    /// Describes a column.
    pub fn new(name: &str, kind: ColumnType, unit: &str, meaning: &str) -> Self {
        Self { name: name.to_owned(), kind, unit: unit.to_owned(), meaning: meaning.to_owned() }
    }
}

/// A number that every line can use by name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Constant {
    /// Its name in a line.
    pub name: String,
    /// Its value, in `unit`.
    pub value: f64,
    /// Its unit, or nothing for a pure number.
    pub unit: String,
    /// What it means, in a few words.
    pub meaning: String,
}

impl Constant {
    /// Describes a constant.
    pub fn new(name: &str, value: f64, unit: &str, meaning: &str) -> Self {
        Self { name: name.to_owned(), value, unit: unit.to_owned(), meaning: meaning.to_owned() }
    }
}

/// A variable or a function of a container that is not stored, but computed where a line needs it.
///
/// Its text can use the constants, the event's variables, the container's columns, and whatever is derived before it.
/// A variable and a function may share a name.
///
/// ```
/// use hadrix_selections::Derived;
///
/// let energy = Derived::number("energy", "MeV", "Its energy, if its mass is m", "hypot(p, m)");
/// assert_eq!(energy.with_parameters(&[("m", "MeV")]).signature(), "energy(m)");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Derived {
    /// Its name in a line.
    pub name: String,
    /// Each parameter's name and unit. A variable has none.
    pub parameters: Vec<(String, String)>,
    /// Its unit, which is empty for a pure number, and `None` for a condition.
    pub unit: Option<String>,
    /// What it means, in a few words.
    pub meaning: String,
    /// Its value, in the expression language.
    pub text: String,
}

impl Derived {
    /// Describes a number. The dimension of `text` is checked against `unit`.
    pub fn number(name: &str, unit: &str, meaning: &str, text: &str) -> Self {
        Self { unit: Some(unit.to_owned()), ..Self::condition(name, meaning, text) }
    }

    /// Describes a condition.
    pub fn condition(name: &str, meaning: &str, text: &str) -> Self {
        let [name, meaning, text] = [name, meaning, text].map(String::from);
        Self { name, parameters: Vec::new(), unit: None, meaning, text }
    }

    /// Makes it a function of numbers with these names and units.
    #[must_use]
    pub fn with_parameters(self, parameters: &[(&str, &str)]) -> Self {
        Self { parameters: parameters.iter().map(|&(name, unit)| (name.to_owned(), unit.to_owned())).collect(), ..self }
    }

    /// Its name, and a function's parameters: `mass(m1, m2)`.
    pub fn signature(&self) -> String {
        let parameters: Vec<&str> = self.parameters.iter().map(|(name, _)| name.as_str()).collect();
        if parameters.is_empty() { self.name.clone() } else { format!("{}({})", self.name, parameters.join(", ")) }
    }
}

/// How a container's views are built. See `hadrix/ids.cuh`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Views {
    /// The file that defines `kernel`, with `HX_VIEW_KERNEL`. Containers may share either.
    pub source: Source,
    /// The kernel that builds the views.
    pub kernel: Kernel<ViewArgs>,
    /// The size of one object's view. Too small a size is an error when the kernel runs.
    pub bytes: usize,
    /// Any headers that `source` needs besides those of `hadrix-kernels-cu`.
    pub headers: Vec<Source>,
    /// The containers whose objects are parts of this one's, so that their views are built too.
    pub parts_from: Vec<String>,
}

impl Views {
    /// Views with no headers of their own and no parts.
    pub fn new(source: Source, kernel: Kernel<ViewArgs>, bytes: usize) -> Self {
        Self { source, kernel, bytes, headers: Vec::new(), parts_from: Vec::new() }
    }
}

/// A container on whose objects lines can run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ContainerKind {
    /// Its name after `on =`.
    pub name: String,
    /// Its variables. They hide an event's variables of the same name.
    pub columns: Vec<ColumnInfo>,
    /// Its further variables, and its functions.
    pub derived: Vec<Derived>,
    /// Its views.
    pub views: Views,
}

impl ContainerKind {
    /// Describes a container.
    pub fn new(name: &str, columns: Vec<ColumnInfo>, views: Views) -> Self {
        Self { name: name.to_owned(), columns, derived: Vec::new(), views }
    }

    /// The names of its variables and functions.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str()).chain(self.derived.iter().map(|it| it.name.as_str()))
    }
}

/// Everything that lines can be written about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Catalog {
    /// The variables with one value for each event. Every line can use them.
    pub event_columns: Vec<ColumnInfo>,
    /// The constants. A variable of the same name hides one.
    pub constants: Vec<Constant>,
    /// The containers.
    pub containers: Vec<ContainerKind>,
}

impl Catalog {
    /// A catalog with no constants and no containers yet.
    pub fn new(event_columns: Vec<ColumnInfo>) -> Self {
        Self { event_columns, constants: Vec::new(), containers: Vec::new() }
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.containers.iter().position(|container| container.name == name)
    }
}

/// Where one stream keeps a container on the device.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContainerData {
    /// Each event's rows.
    pub rows: ConstPtr<Span>,
    /// The length of each column.
    pub capacity: usize,
    /// The columns, in the order of [`ContainerKind::columns`].
    pub columns: Vec<ConstPtr<Opaque>>,
    /// The bytes of the struct that each view is given: its `Input` in CUDA C.
    pub view_input: Vec<u8>,
}

impl ContainerData {
    /// Describes a container's memory, given the struct for its views as it is.
    pub fn new(rows: ConstPtr<Span>, capacity: usize, columns: Vec<ConstPtr<Opaque>>, view_input: &impl Pod) -> Self {
        Self { rows, capacity, columns, view_input: bytemuck::bytes_of(view_input).to_vec() }
    }
}

/// Where one stream keeps the values of its events on the device.
#[derive(Clone, Debug, PartialEq)]
pub struct EventData {
    /// The most events in a batch.
    pub capacity: usize,
    /// The run numbers, for prescales.
    pub runs: ConstPtr<u32>,
    /// The event numbers, for prescales.
    pub event_numbers: ConstPtr<u64>,
    /// The columns, in the order of [`Catalog::event_columns`]. One that no line uses may be null.
    pub columns: Vec<ConstPtr<Opaque>>,
}
