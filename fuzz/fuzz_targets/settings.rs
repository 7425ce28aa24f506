#![no_main]

use disruption_guard_fuzz::{Part, run};

libfuzzer_sys::fuzz_target!(|input: &[u8]| run(Part::Settings, input));
