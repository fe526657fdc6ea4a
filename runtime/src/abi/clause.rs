//! What a data clause asks for.

use std::ops::BitOr;

/// An action in the low byte, and flags above it: `Clause::MAP | Clause::TO_DEVICE`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Clause(u32);

impl Clause {
    /// Makes the variable present: `copy`, `copyin`, `copyout`, `create`.
    pub const MAP: Clause = Clause(0);
    /// Holds a variable that must be present; `no_create` is this with `IF_PRESENT`.
    pub const PRESENT: Clause = Clause(1);
    /// Lowers the dynamic count: `copyout` and `delete` on `exit data`.
    pub const UNMAP: Clause = Clause(2);
    /// Copies data that is present.
    pub const UPDATE: Clause = Clause(3);
    /// Gives the device address and changes nothing: `use_device`.
    pub const ADDRESS: Clause = Clause(4);
    /// Points the device copy of a pointer at the device copy of its target.
    pub const ATTACH: Clause = Clause(5);
    /// Undoes one `ATTACH`.
    pub const DETACH: Clause = Clause(6);
    /// Maps a descriptor, and its data whenever it is allocated: `declare` of an allocatable or a pointer.
    pub const DECLARE: Clause = Clause(7);
    /// Announces a variable that a later implicit clause of the directive names. Those that overlap get one block.
    pub const EXPECT: Clause = Clause(8);
    /// Gives the address of the host's copy of the device's data, in the mirror that is open.
    pub const MIRROR: Clause = Clause(9);

    /// Copies to the device, in an update or if the directive creates the mapping.
    pub const TO_DEVICE: u32 = 1 << 8;
    /// Copies to the host, in an update or if the directive ends the mapping.
    pub const TO_HOST: u32 = 1 << 9;
    /// Raises the dynamic count instead of the structured one.
    pub const DYNAMIC: u32 = 1 << 10;
    /// Outlasts the directive: `declare` of a global.
    pub const PERMANENT: u32 = 1 << 11;
    /// Fills new device memory with zeroes.
    pub const ZERO: u32 = 1 << 12;
    /// Clears the count instead of lowering it.
    pub const FINALIZE: u32 = 1 << 13;
    /// Skips a variable that is not present.
    pub const IF_PRESENT: u32 = 1 << 14;
    /// Accepts a variable of which only a part is present, as implicit clauses and `use_device` do.
    pub const ANY_PART: u32 = 1 << 15;
    /// Copies to the device even if the data was present.
    pub const ALWAYS_TO_DEVICE: u32 = 1 << 16;
    /// Copies to the host even if the data stays present.
    pub const ALWAYS_TO_HOST: u32 = 1 << 17;
    /// With `DECLARE`: maps the descriptor alone, and leaves the data to other clauses.
    pub const LINK: u32 = 1 << 18;
    /// With `MAP`, on a compute construct: the region cannot tell a new copy from the original, so it may use that.
    /// A GPU and an `async` queue ignore it.
    pub const IN_PLACE: u32 = 1 << 19;
    /// With `MAP`: does nothing if any of the variable was present before the directive.
    pub const IF_ABSENT: u32 = 1 << 20;

    /// The clause with more flags. This is `|`, for constants.
    pub const fn with(self, flags: u32) -> Clause {
        Clause(self.0 | flags)
    }

    /// The clause without some flags.
    pub const fn without(self, flags: u32) -> Clause {
        Clause(self.0 & !flags)
    }

    /// The clause without its flags.
    pub const fn action(self) -> Clause {
        Clause(self.0 & 0xff)
    }

    /// Whether any of `flags` is set.
    pub const fn has(self, flags: u32) -> bool {
        self.0 & flags != 0
    }

    /// The integer that lowered code passes.
    pub const fn bits(self) -> u32 {
        self.0
    }
}

impl BitOr<u32> for Clause {
    type Output = Clause;

    fn bitor(self, flags: u32) -> Clause {
        self.with(flags)
    }
}
