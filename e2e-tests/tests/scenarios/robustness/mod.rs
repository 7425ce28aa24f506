//! Bad input from every side.

mod failing_host;
mod hostile_objects;
mod limits;
mod malformed_requests;
