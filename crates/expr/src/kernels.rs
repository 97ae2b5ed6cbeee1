//! What each operation means, as a loop over rows. Booleans are 0.0 and 1.0.
//!
//! Each function is compiled for several instruction sets and picks one at run time.

use multiversion::multiversion;
use multiversion::target::target_cfg_f;

use crate::{Binary, Comparison, Unary, math};

/// One argument of an operation.
#[derive(Clone, Copy)]
pub(crate) enum Operand<'a> {
    Rows(&'a [f64]),
    Same(f64),
}

use Operand::{Rows, Same};

/// Runs a kernel on a single row.
pub(crate) fn once(kernel: impl FnOnce(&mut [f64])) -> f64 {
    let mut out = [0.0];
    kernel(&mut out);
    out[0]
}

/// `out[i] = value` for each row, with a loop of its own for each mix of `Rows` and `Same`.
///
/// It is a macro because a closure that is not inlined loses its caller's instruction set.
macro_rules! each_row {
    ($out:ident, [$($operand:ident)*], $value:expr) => {
        each_row!(@split $out, [$($operand)*], [], $value)
    };
    (@split $out:ident, [$next:ident $($rest:ident)*], [$($rows:ident)*], $value:expr) => {
        match $next {
            Rows($next) => {
                let $next = &$next[..$out.len()];
                each_row!(@split $out, [$($rest)*], [$($rows)* $next], $value)
            }
            Same($next) => each_row!(@split $out, [$($rest)*], [$($rows)*], $value),
        }
    };
    (@split $out:ident, [], [$($rows:ident)*], $value:expr) => {
        for row in 0..$out.len() {
            $(let $rows = $rows[row];)*
            $out[row] = $value;
        }
    };
}

macro_rules! dispatched {
    ($($function:item)*) => {$(
        #[multiversion(targets(
            "x86_64+avx512f+avx512dq+avx512vl+avx2+fma",
            "x86_64+avx2+fma",
        ))]
        $function
    )*};
}

pub(crate) use dispatched;

#[inline(always)]
fn flag(condition: bool) -> f64 {
    if condition { 1.0 } else { 0.0 }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+avx2+fma", "x86_64+avx2+fma"))]
pub(crate) fn unary(op: Unary, out: &mut [f64], a: Operand<'_>) {
    const FMA: bool = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    let library: fn(f64) -> f64 = match op {
        Unary::Neg => return each_row!(out, [a], -a),
        Unary::Hold => return each_row!(out, [a], a),
        Unary::Abs => return each_row!(out, [a], a.abs()),
        Unary::Sqrt => return each_row!(out, [a], a.sqrt()),
        Unary::Exp => return each_row!(out, [a], math::exp::<FMA>(a)),
        Unary::Log => return each_row!(out, [a], math::log::<FMA>(a)),
        Unary::Log1p => return each_row!(out, [a], math::log1p::<FMA>(a)),
        Unary::Floor => return each_row!(out, [a], a.floor()),
        Unary::Ceil => return each_row!(out, [a], a.ceil()),
        Unary::Round => return each_row!(out, [a], a.round()),
        Unary::Expm1 => f64::exp_m1,
        Unary::Log2 => f64::log2,
        Unary::Log10 => f64::log10,
        Unary::Sin => f64::sin,
        Unary::Cos => f64::cos,
        Unary::Tan => f64::tan,
        Unary::Asin => f64::asin,
        Unary::Acos => f64::acos,
        Unary::Atan => f64::atan,
        Unary::Sinh => f64::sinh,
        Unary::Cosh => f64::cosh,
        Unary::Tanh => f64::tanh,
        Unary::Asinh => libm::asinh,
        // libm leaves the sign of the argument unchecked.
        Unary::Acosh => |a| if a < 1.0 { f64::NAN } else { libm::acosh(a) },
        Unary::Atanh => libm::atanh,
        Unary::Erf => libm::erf,
        Unary::Erfc => libm::erfc,
        Unary::Erfcx => math::erfcx,
    };
    each_row!(out, [a], library(a));
}

dispatched! {
    pub(crate) fn binary(op: Binary, out: &mut [f64], a: Operand<'_>, b: Operand<'_>) {
        let library: fn(f64, f64) -> f64 = match op {
            Binary::Add => return each_row!(out, [a b], a + b),
            Binary::Sub => return each_row!(out, [a b], a - b),
            Binary::Mul => return each_row!(out, [a b], a * b),
            Binary::Div => return each_row!(out, [a b], a / b),
            Binary::Min => return each_row!(out, [a b], if a < b || a.is_nan() { a } else { b }),
            Binary::Max => return each_row!(out, [a b], if a > b || a.is_nan() { a } else { b }),
            Binary::Pow => f64::powf,
            Binary::Atan2 => f64::atan2,
            Binary::Hypot => f64::hypot,
            Binary::Fmod => |a, b| a % b,
        };
        each_row!(out, [a b], library(a, b));
    }

    pub(crate) fn compare(op: Comparison, out: &mut [f64], a: Operand<'_>, b: Operand<'_>) {
        match op {
            Comparison::Less => each_row!(out, [a b], flag(a < b)),
            Comparison::LessOrEqual => each_row!(out, [a b], flag(a <= b)),
            Comparison::Greater => each_row!(out, [a b], flag(a > b)),
            Comparison::GreaterOrEqual => each_row!(out, [a b], flag(a >= b)),
            Comparison::Equal => each_row!(out, [a b], flag(a == b)),
            Comparison::NotEqual => each_row!(out, [a b], flag(a != b)),
        }
    }

    pub(crate) fn select(out: &mut [f64], c: Operand<'_>, a: Operand<'_>, b: Operand<'_>) {
        each_row!(out, [c a b], if c != 0.0 { a } else { b });
    }

    pub(crate) fn bit(index: u8, out: &mut [f64], a: Operand<'_>) {
        let scale = bit_scale(index);
        each_row!(out, [a], flag(a * scale - (a * scale).floor() >= 0.5));
    }

    /// `values` must not be empty.
    pub(crate) fn lookup(values: &[f64], out: &mut [f64], index: Operand<'_>) {
        let last = values.len() - 1;
        // The cast rounds down, and takes what is negative to 0.
        each_row!(out, [index], if index.is_nan() { index } else { values[(index as u32 as usize).min(last)] });
    }

    pub(crate) fn rank(values: &[f64], out: &mut [f64], a: Operand<'_>) {
        each_row!(out, [a], if a.is_nan() { a } else { values.partition_point(|&value| value <= a) as f64 });
    }

    pub(crate) fn accumulate(totals: &mut [f64], a: Operand<'_>) {
        match a {
            Rows(terms) => totals.iter_mut().zip(terms).for_each(|(total, term)| *total += term),
            Same(term) => totals.iter_mut().for_each(|total| *total += term),
        }
    }

    pub(crate) fn widen_f32(out: &mut [f64], values: &[f32]) {
        for (out, &value) in out.iter_mut().zip(values) {
            *out = value.into();
        }
    }

    pub(crate) fn widen_u32(out: &mut [f64], values: &[u32]) {
        for (out, &value) in out.iter_mut().zip(values) {
            *out = value.into();
        }
    }

    pub(crate) fn widen_u64(out: &mut [f64], values: &[u64]) {
        for (out, &value) in out.iter_mut().zip(values) {
            *out = value as f64;
        }
    }
}

/// The factor that moves bit `index` to just after the binary point.
pub(crate) fn bit_scale(index: u8) -> f64 {
    f64::from_bits((1022 - u64::from(index)) << 52)
}
