//! The variable that a data clause names.

use crate::descriptor::Descriptor;
use crate::memory::Span;
use crate::section::Section;
use crate::site::Text;

/// The operand of a clause.
#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub(crate) name: Text,
    pub(crate) section: Section,
    /// The bytes of the pointer or descriptor that leads to the data. They start with the data's address.
    pub(crate) pointer: Option<Span>,
}

impl Variable {
    pub(crate) fn direct(name: Text, section: Section) -> Variable {
        Variable { name, section, pointer: None }
    }

    /// An allocatable or a pointer, given its own descriptor and not a copy.
    pub(crate) fn behind(name: Text, descriptor: Descriptor, section: Section) -> Variable {
        Variable { name, section, pointer: (descriptor.0 != 0).then(|| descriptor.span()) }
    }
}
