//! Tests of the public interface, in one executable so that they link once.

mod any;
mod banks;
mod blocks;
mod codecs;
mod common;
mod damage;
mod groups;
mod layouts;
mod loose;
mod mep;
mod records;
mod reports;
mod samples;
mod sel_reports;
mod versions;
