//! The definitions that a decay brings, such as `d0.m23_sq`.

use std::f64::consts::PI;

use super::Decay;
use super::checked::labels_of;
use crate::model::Place;
use crate::model::formula::Written;

impl Decay {
    /// Its pairs must have been checked.
    pub(in crate::model) fn definitions(&self) -> Vec<(String, Place, Written)> {
        let (parent, masses, own) = (self.parent, self.daughters, |key: &str| format!("`{}.{key}`", self.name));
        let [s12, s13] = self.observables.each_ref().map(|name| format!("`{name}`"));
        let sum = parent * parent + masses.iter().map(|mass| mass * mass).sum::<f64>();
        let squares = [own("m23_sq"), s13.clone(), s12.clone()];
        // The pair's least and greatest mass; `4 p q` squared; and that root times the cosine of the helicity angle.
        let parts = |[a, b, c]: [usize; 3]| {
            let (s, [ma, mb, mc]) = (&squares[c], [a, b, c].map(|daughter| masses[daughter]));
            let factors = [ma + mb, ma - mb, parent + mc, parent - mc].map(|mass| format!("({s} - {:?})", mass * mass));
            let shift = (parent * parent - mc * mc) * (ma * ma - mb * mb);
            let along = format!("({} - {} + {shift:?} / {s})", squares[a], squares[b]);
            ([ma + mb, parent - mc], format!("({} / {s}^2)", factors.join(" * ")), along)
        };
        let mut all = vec![("m23_sq".to_owned(), format!("{sum:?} - {s12} - {s13}"))];
        for pair in [12, 13, 23] {
            let (_, scale, along) = parts(labels_of(pair).unwrap_or_default());
            all.push((format!("cos{pair}"), format!("max(-1, min(1, {along} / sqrt(max({scale}, 1e-300))))")));
        }
        let ([low, high], scale, along) = parts([0, 1, 2]);
        all.push((
            "outside".to_owned(),
            format!("{s12} < {:?} or {s12} > {:?} or {along}^2 > {scale}", low * low, high * high),
        ));

        let labels = labels_of(self.square).unwrap_or_default();
        let (([low, high], scale, _), s) = (parts(labels), &squares[labels[2]]);
        let (mass, width, [m, theta]) = (format!("sqrt(max({s}, 0))"), high - low, ["m_prime", "theta_prime"].map(own));
        let slopes = 0.5 * PI * PI * width;
        let square = [
            ("m_prime", format!("acos(max(-1, min(1, 2 * ({mass} - {low:?}) / {width:?} - 1))) / {PI:?}")),
            ("theta_prime", format!("acos({}) / {PI:?}", own(&format!("cos{}", self.square)))),
            (
                "jacobian",
                format!("{slopes:?} * sqrt(max({scale}, 0)) * {mass} * sin({PI:?} * {m}) * sin({PI:?} * {theta})"),
            ),
        ];
        all.extend(square.map(|(key, text)| (key.to_owned(), text)));
        let definition = |(key, text): (String, String)| {
            let name = format!("{}.{key}", self.name);
            (name.clone(), self.place.clone(), Written::code(name, text))
        };
        all.into_iter().map(definition).collect()
    }
}
