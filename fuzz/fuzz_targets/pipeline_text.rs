#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| accolade_fuzz::parse_pipeline(text));
