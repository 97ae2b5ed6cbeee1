//! Minimisation with limits, Hesse, Minos, profile scans and contours.
