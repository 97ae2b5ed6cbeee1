//! The amplitudes of a three-body decay, as arithmetic on expressions.
//!
//! A decay's amplitude is a sum of [`Wave`]s, each times a complex coefficient. A resonance is one wave. A spline and
//! the K-matrix are linear in what a fit varies, so they are several waves that never change.

mod complex;
mod factors;
mod interference;
mod k_matrix;
mod line_shapes;
mod singular;
mod spline;

use std::sync::Arc;

pub(crate) use complex::Complex;
use factors::Site;
use hadrix_expr::{Expr, Graph, Node};
pub(crate) use interference::{Amplitude, Core, Interference, Partial, Product};
pub(crate) use k_matrix::RANK as K_MATRIX_RANK;
pub(crate) use singular::Singularities;

use crate::dalitz::{Convention, Frame, LineShape};

/// What the waves of a decay share: the masses of the parent and the three daughters, and the two radii.
pub(crate) const SHARED: usize = 6;

/// A complex function on the Dalitz plot.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Wave {
    pub shape: LineShape,
    /// Which term of a spline or of the production vector it is.
    pub term: usize,
    pub knots: Arc<[f64]>,
    pub spin: u32,
    /// For each term of its symmetrised sum, the daughters that are A, B and the bachelor.
    pub images: Vec<[usize; 3]>,
    pub convention: Convention,
    pub frame: Frame,
    /// Whether the barrier factors are 1 at the pole.
    pub is_normalised: bool,
}

fn first<'a, const N: usize>(parameters: &[Expr<'a>]) -> [Expr<'a>; N] {
    std::array::from_fn(|index| parameters[index])
}

impl Wave {
    /// `parameters` are the line shape's, and then any radius of its own.
    fn value<'a>(&self, [s12, s13]: [Expr<'a>; 2], shared: &[Expr<'a>], parameters: &[Expr<'a>]) -> Complex<'a> {
        let [parent, m1, m2, m3, radius, parent_radius] = first::<SHARED>(shared);
        let (masses, is_goofit) = ([m1, m2, m3], self.convention == Convention::GooFit);
        // By the daughter that each leaves out.
        let squares = [parent * parent + m1 * m1 + m2 * m2 + m3 * m3 - s12 - s13, s13, s12];
        let radii = [parameters.get(self.shape.parameters().len()).copied().unwrap_or(radius), parent_radius];
        let image = |&[a, b, c]: &[usize; 3]| {
            let takes_first_two = is_goofit && self.shape == LineShape::Lass && self.images[0][2] == 1;
            let pair = if takes_first_two { [m1, m2] } else { [masses[a], masses[b]] };
            let (s, difference, masses) = (squares[c], squares[b] - squares[a], [a, b, c].map(|it| masses[it]));
            let site = Site { wave: self, s, difference, parent, masses, pair, radii };
            self.image(&site, parameters, if is_goofit { [m2, m3] } else { pair })
        };
        Complex::sum(s12.builder(), self.images.iter().map(image))
    }

    /// The same, for nodes of a graph.
    pub fn nodes(&self, graph: &mut Graph, squares: [Node; 2], shared: &[Node], parameters: &[Node]) -> [Node; 2] {
        graph.build(|it| {
            let [shared, parameters] =
                [shared, parameters].map(|all| all.iter().map(|&node| it.expr(node)).collect::<Vec<_>>());
            self.value(squares.map(|node| it.expr(node)), &shared, &parameters).nodes()
        })
    }

    fn image<'a>(&self, site: &Site<'a, '_>, given: &[Expr<'a>], pions: [Expr<'a>; 2]) -> Complex<'a> {
        match self.shape {
            LineShape::BreitWigner => site.breit_wigner(given[0], given[1]) * site.vertices(given[0]),
            LineShape::GounarisSakurai => site.gounaris_sakurai(given[0], given[1], pions) * site.vertices(given[0]),
            LineShape::Flatte => site.flatte(first(given)),
            LineShape::Lass => site.lass(first(given)),
            LineShape::RhoOmega => site.rho_omega(first(given), pions),
            LineShape::Gaussian => site.gaussian(given[0], given[1]),
            LineShape::NonResonant => Complex::real(site.s.number(1.0)),
            LineShape::Spline => Complex::real(spline::term(site.s, &self.knots, self.term, self.convention)),
            LineShape::KMatrix => k_matrix::term(site.s, self.term, given[0]),
        }
    }
}
