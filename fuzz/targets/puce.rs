//! The Puce parser, and every stage after it.
#![no_main]

mod source;

libfuzzer_sys::fuzz_target!(|text: &str| source::try_source("fuzz.puce", text));
