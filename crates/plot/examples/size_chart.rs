//! Draws times against sizes on logarithmic axes, as SVG on standard output.
//!
//! Usage: `size_chart TITLE X_LABEL Y_LABEL`. Each line of standard input is a curve's name, a size and a time, with
//! tabs between them.

use hadrix_plot::{Axis, Curve, Figure};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [title, x, y] = &arguments[..] else { return Err("usage: size_chart TITLE X_LABEL Y_LABEL".into()) };
    let mut curves: Vec<(String, Vec<[f64; 2]>)> = Vec::new();
    for line in std::io::stdin().lines() {
        let line = line?;
        let [name, size, time] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("`{line}` is not a name, a size and a time").into());
        };
        let vertex = [size.parse()?, time.parse()?];
        match curves.iter_mut().find(|(known, _)| known == name) {
            Some((_, vertices)) => vertices.push(vertex),
            None => curves.push((name.to_owned(), vec![vertex])),
        }
    }
    let empty = Figure::new(Axis::new(x).log(true), Axis::new(y).log(true)).title(title);
    print!("{}", curves.into_iter().fold(empty, |figure, (name, line)| figure.curve(Curve::new(&name, line))).svg());
    Ok(())
}
