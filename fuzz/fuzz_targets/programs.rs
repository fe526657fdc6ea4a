#![no_main]

use accolade_generator::{Program, properties};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    properties::check_all(&Program::from_bytes(bytes), &properties::pipeline(bytes)).unwrap();
});
