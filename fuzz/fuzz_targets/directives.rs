#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| accolade_fuzz::parse_directives(text));
