//! Writes shared declarations as a CUDA C header.

use crate::{Constant, SharedStruct, Source};

/// The file that every [`Header`] includes, so a program needs it among its own headers.
///
/// It has the integer types (`hx::u32` and so on), `hx::lesser` and `hx::greater`, and `HX_DEVICE`, which marks a
/// function that both targets compile.
pub const PRELUDE: Source = Source::embedded("hadrix/generated/prelude.cuh", include_str!("prelude.cuh"));

/// A header under construction. Declarations appear in the order in which they are added.
#[derive(Clone, Debug)]
#[must_use]
pub struct Header {
    namespace: String,
    includes: String,
    body: String,
}

impl Header {
    /// An empty header whose declarations go into a C++ `namespace`. It includes the [`PRELUDE`].
    pub fn new(namespace: &str) -> Self {
        Self { namespace: namespace.to_owned(), includes: String::new(), body: String::new() }.include(&PRELUDE.name)
    }

    /// Includes another header.
    pub fn include(mut self, path: &str) -> Self {
        self.includes += &format!("#include \"{path}\"\n");
        self
    }

    /// Declares constants.
    pub fn constants(mut self, constants: &[Constant]) -> Self {
        for Constant { name, doc, value } in constants {
            self.comment("", doc.iter());
            self.body += &format!("constexpr u32 {name} = {value}u;\n");
        }
        self.body.push('\n');
        self
    }

    /// Declares a struct, and asserts that the C++ compiler lays it out as Rust does.
    pub fn structure<T: SharedStruct>(mut self) -> Self {
        let (name, fields) = (T::c_name(), T::fields());
        self.comment("", T::DOC.iter().flatten());
        self.body += &format!("struct alignas({}) {name} {{\n", align_of::<T>());
        for field in &fields {
            self.comment("  ", field.doc.iter().flatten());
            self.body += &format!("  {} {}{};\n", field.type_name, field.name, field.suffix);
        }
        self.body += &format!("}};\nHX_ASSERT_SIZE({name}, {});\n", size_of::<T>());
        for field in &fields {
            self.body += &format!("HX_ASSERT_OFFSET({name}, {}, {});\n", field.name, field.offset);
        }
        self.body.push('\n');
        self
    }

    /// Likewise, for a struct that kernels also hold in lanes, as `Lanes<T>`.
    ///
    /// Its fields must be `f32`, `u32`, such structs, or arrays of those. The header must be in the namespace `hx`, and
    /// include `hadrix/lanes.cuh`.
    #[doc(hidden)]
    pub fn record<T: SharedStruct>(self) -> Self {
        let mut header = self.structure::<T>();
        header.body += &format!("template <>\nstruct Wide<{}> {{\n", T::c_name());
        for field in T::fields() {
            header.body += &format!("  Lanes<{}> {}{};\n", field.type_name, field.name, field.suffix);
        }
        header.body += "};\n\n";
        header
    }

    /// The header's text.
    pub fn finish(self) -> String {
        let Self { namespace, includes, body } = self;
        format!(
            "// Generated from the Rust definitions. Do not edit.\n#pragma once\n{includes}\n\
             namespace {namespace} {{\nusing namespace ::hx::types;\n\n{body}}}  // namespace {namespace}\n"
        )
    }

    fn comment(&mut self, indent: &str, lines: impl Iterator<Item = &'static &'static str>) {
        for line in lines {
            self.body += &format!("{indent}//{line}\n");
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{ConstPtr, Header, Opaque, Ptr, shared_constants, shared_struct};

    shared_constants! {
        /// The answer.
        const ANSWER: u32 = 6 * 7;
    }

    shared_struct! {
        /// A test.
        #[non_exhaustive]
        struct Sample align(16) {
            /// Rows first.
            #[doc(hidden)]
            table: [[u16; 4]; 2],
            pointers: Ptr<ConstPtr<Opaque>>,
            real: f64,
        }
    }

    shared_struct! {
        /// A hit.
        struct Hit {
            /// Where it is.
            place: [f32; 3],
            id: u32,
        }
    }

    shared_struct! {
        /// Pointers that step by whole arrays.
        struct Steps {
            places: ConstPtr<[f32; 3]>,
            tables: [Ptr<[[i16; 4]; 2]>; 5],
            lists: Ptr<Ptr<[u8; 3]>>,
        }
    }

    #[test]
    fn pointer_to_an_array_keeps_its_stride() {
        let text = Header::new("test").structure::<Steps>().finish();
        let fields = "  float const (* places)[3];\n  short (* tables[5])[2][4];\n  u8 (** lists)[3];\n";
        assert!(text.contains(fields), "{text}");
    }

    #[test]
    fn record_has_a_twin_whose_fields_are_lanes() {
        let text = Header::new("hx").record::<Hit>().finish();
        assert!(text.contains("HX_ASSERT_SIZE(Hit, 16);"), "{text}");
        assert!(text.contains("struct Wide<Hit> {\n  Lanes<float> place[3];\n  Lanes<u32> id;\n};"), "{text}");
    }

    #[test]
    fn header_spells_arrays_pointers_and_offsets_as_c_does() {
        let text = Header::new("test").constants(CONSTANTS).structure::<Sample>().finish();
        for expected in [
            "// The answer.\nconstexpr u32 ANSWER = 42u;",
            "// A test.\nstruct alignas(16) Sample {\n  // Rows first.\n  u16 table[2][4];\n  void const** pointers;",
            "HX_ASSERT_SIZE(Sample, 32);",
            "HX_ASSERT_OFFSET(Sample, real, 24);",
        ] {
            assert!(text.contains(expected), "{expected} is missing from\n{text}");
        }
    }
}
