//! Accolade's parallel pass manager, OpenACC passes and mapping checker.
