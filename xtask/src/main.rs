//! x
mod codegen;
mod shell;
fn main() {
    codegen::run(false).unwrap()
}
