//! Figures of a fit as SVG, PNG and terminal text.
