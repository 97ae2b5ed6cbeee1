//! Tests of the public interface, in one executable so that they link once.

mod banks;
mod common;
mod damage;
mod layouts;
mod records;
mod reports;
mod samples;
mod sel_reports;
