//! What a data clause asks for, and of which variable.

use crate::descriptor::Descriptor;
use crate::memory::Span;
use crate::section::Section;
use crate::site::Text;

/// An action in the low byte, and flags above it. The values are part of the ABI.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub(crate) struct Clause(u32);

impl Clause {
    /// Makes the variable present: `copy`, `copyin`, `copyout`, `create`.
    pub(crate) const MAP: Clause = Clause(0);
    /// Holds a variable that must be present; `no_create` is this with `IF_PRESENT`.
    pub(crate) const PRESENT: Clause = Clause(1);
    /// Lowers the dynamic count: `copyout` and `delete` on `exit data`.
    pub(crate) const UNMAP: Clause = Clause(2);
    pub(crate) const UPDATE: Clause = Clause(3);
    /// Gives the device address and changes nothing: `use_device`.
    pub(crate) const ADDRESS: Clause = Clause(4);
    pub(crate) const ATTACH: Clause = Clause(5);
    pub(crate) const DETACH: Clause = Clause(6);
    /// Maps a descriptor, and its data whenever it is allocated: `declare` of an allocatable or a pointer.
    pub(crate) const DECLARE: Clause = Clause(7);

    pub(crate) const TO_DEVICE: u32 = 1 << 8;
    pub(crate) const TO_HOST: u32 = 1 << 9;
    /// Raises the dynamic count instead of the structured one.
    pub(crate) const DYNAMIC: u32 = 1 << 10;
    /// Outlasts the directive: `declare` of a global.
    pub(crate) const PERMANENT: u32 = 1 << 11;
    pub(crate) const ZERO: u32 = 1 << 12;
    pub(crate) const FINALIZE: u32 = 1 << 13;
    pub(crate) const IF_PRESENT: u32 = 1 << 14;
    /// Accepts a variable of which only a part is present, as implicit clauses and `use_device` do.
    pub(crate) const ANY_PART: u32 = 1 << 15;
    pub(crate) const ALWAYS_TO_DEVICE: u32 = 1 << 16;
    pub(crate) const ALWAYS_TO_HOST: u32 = 1 << 17;
    /// With `DECLARE`: maps the descriptor alone, and leaves the data to other clauses.
    pub(crate) const LINK: u32 = 1 << 18;

    pub(crate) const fn with(self, flags: u32) -> Clause {
        Clause(self.0 | flags)
    }

    pub(crate) fn action(self) -> Clause {
        Clause(self.0 & 0xff)
    }

    pub(crate) fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }
}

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
