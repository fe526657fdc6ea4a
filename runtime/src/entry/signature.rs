//! How Rust's types are passed, by which [`crate::abi::function`] checks its table against the entry points.

use crate::abi::function::Parameter;
use crate::abi::{Clause, Setting};
use crate::descriptor::Descriptor;
use crate::directive::Directive;
use crate::region::Outlined;
use crate::site::Text;

pub(crate) trait PassedAs<const PARAMETER: u8> {}

macro_rules! passed_as {
    ($parameter:ident: $($type:ty),*) => {
        $(impl PassedAs<{ Parameter::$parameter as u8 }> for $type {})*
    };
}

passed_as!(I32: i32, Clause, Setting);
passed_as!(I64: i64, isize);
passed_as!(Address: usize, Text, Outlined, &mut Directive, Descriptor, Option<&mut Directive>, Option<Box<Directive>>);
passed_as!(Descriptor: Descriptor);

pub(crate) fn argument<const PARAMETER: u8, T: PassedAs<PARAMETER>>() -> T {
    unreachable!("the call is only type-checked")
}

pub(crate) fn returned<const PARAMETER: u8, T: PassedAs<PARAMETER>>(_: T) {}
