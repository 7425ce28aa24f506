//! The built program, on saved files.

mod can_i;
mod check;
mod drain;
mod manners;
mod status;
mod support;
