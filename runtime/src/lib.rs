//! The OpenACC runtime that programs built by Accolade link.
