//! The paging lab.

mod replacement;
mod twins;
mod work_programs;
mod work_references;
mod work_support;
