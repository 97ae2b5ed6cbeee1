//! Small figures, and a reader of the SVG.

use std::collections::HashMap;

use hadrix_plot::{Axis, Curve, Figure, Point, Pull};

/// An empty figure with x over [0, 10] and y over [0, 100].
pub fn fixed() -> Figure {
    Figure::new(Axis::new("m").unit("GeV").range(0.0, 10.0), Axis::new("Events").range(0.0, 100.0))
}

pub fn automatic() -> Figure {
    Figure::new(Axis::new("m"), Axis::new("Events"))
}

pub fn point(x: f64, y: f64) -> Point {
    Point { x, half_width: 0.5, y, below: 5.0, above: 10.0 }
}

pub fn pull(x: f64, value: f64) -> Pull {
    Pull { x, half_width: 0.5, value }
}

/// A straight line from x = 0 to x = 10.
pub fn line(label: &str, from: f64, to: f64) -> Curve {
    Curve::new(label, vec![[0.0, from], [10.0, to]])
}

#[derive(Debug)]
pub struct Element {
    pub attributes: HashMap<String, String>,
    /// With `^` before an exponent.
    pub text: String,
}

impl Element {
    pub fn number(&self, name: &str) -> f64 {
        self.attributes[name].parse().unwrap()
    }

    /// The left, top, right and bottom of a `rect`.
    pub fn sides(&self) -> [f64; 4] {
        let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| self.number(name));
        [x, y, x + width, y + height]
    }

    pub fn centre(&self) -> [f64; 2] {
        [self.number("cx"), self.number("cy")]
    }

    /// The vertices of each piece of a `path`.
    pub fn pieces(&self) -> Vec<Vec<[f64; 2]>> {
        let vertex = |text: &str| <[&str; 2]>::from(text.split_once(' ').unwrap()).map(|n| n.parse().unwrap());
        let pieces = self.attributes["d"].trim_end_matches('Z').split('M').skip(1);
        pieces.map(|piece| piece.split('L').map(vertex).collect()).collect()
    }
}

pub struct Svg(pub Vec<Element>);

impl Svg {
    /// Panics unless the figure is well-formed XML.
    pub fn of(figure: &Figure) -> Self {
        let svg = figure.svg();
        let document = roxmltree::Document::parse(&svg).unwrap();
        let elements = document.descendants().filter(|node| node.is_element()).map(|node| Element {
            attributes: node.attributes().map(|a| (a.name().into(), a.value().into())).collect(),
            text: node.children().filter_map(|child| child.text()).collect::<Vec<_>>().join("^"),
        });
        Self(elements.collect())
    }

    pub fn all(&self, class: &str) -> Vec<&Element> {
        self.0.iter().filter(|element| element.attributes.get("class").is_some_and(|other| other == class)).collect()
    }

    pub fn texts(&self, class: &str) -> Vec<&str> {
        self.all(class).into_iter().map(|element| element.text.as_str()).collect()
    }

    /// The sides of the main frame.
    pub fn frame(&self) -> [f64; 4] {
        self.all("frame")[0].sides()
    }

    /// A position as percentages of the main frame, from its bottom left, to one decimal.
    pub fn percent(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [left, top, right, bottom] = self.frame();
        [(x - left) / (right - left), (bottom - y) / (bottom - top)].map(|fraction| (1000.0 * fraction).round() / 10.0)
    }

    /// The pieces of all paths of a class, in percentages of the main frame.
    pub fn lines(&self, class: &str) -> Vec<Vec<[f64; 2]>> {
        let pieces = self.all(class).into_iter().flat_map(Element::pieces);
        pieces.map(|piece| piece.into_iter().map(|vertex| self.percent(vertex)).collect()).collect()
    }

    /// Panics if a legend or a note lies on a curve, an error bar or another such block.
    pub fn assert_key_is_clear(&self) {
        let blocks: Vec<_> = self.all("key").into_iter().map(Element::sides).collect();
        let paths = ["curve", "component", "error-bars"].into_iter().flat_map(|class| self.all(class));
        for piece in paths.flat_map(Element::pieces) {
            for (&[from, to], step) in piece.array_windows().flat_map(|ends| (0..=200).map(move |step| (ends, step))) {
                let [x, y] = [0, 1].map(|axis| from[axis] + f64::from(step) / 200.0 * (to[axis] - from[axis]));
                let covers = |b: &[f64; 4]| b[0] - 5.0 < x && x < b[2] + 5.0 && b[1] - 5.0 < y && y < b[3] + 5.0;
                assert!(!blocks.iter().any(covers), "{blocks:?} cover {x}, {y}");
            }
        }
        for (index, a) in blocks.iter().enumerate() {
            assert!(blocks[..index].iter().all(|b| a[2] <= b[0] || b[2] <= a[0] || a[3] <= b[1] || b[3] <= a[1]));
        }
    }
}
