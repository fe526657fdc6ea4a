//! The kinds of finding.

use std::fmt;

macro_rules! kinds {
    ($($variant:ident $name:literal $summary:literal;)*) => {
        /// A kind of fault.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = $summary] $variant,)*
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The name in findings, flags and comments.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What it means, in one sentence.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary,)* }
            }

            /// Markdown that explains it, with a wrong program and then a right one.
            pub fn explanation(self) -> &'static str {
                match self { $(Self::$variant => include_str!(concat!("kinds/", $name, ".md")),)* }
            }
        }
    };
}

kinds! {
    Leak "leak" "Some path never closes an `enter data`.";
    NeverUnmapped "never-unmapped" "Data is mapped once, and stays so until the program ends.";
    ExitWithoutEnter "exit-without-enter" "An `exit data` has no entry to close.";
    NotPresent "not-present" "Data that must be on the device is not there, or is not attached.";
    PartiallyPresent "partially-present" "A clause names more of an array than is mapped.";
    StaleHost "stale-host" "A read gets the host's value although the device's is newer.";
    StaleDevice "stale-device" "A read gets the device's value although the host's is newer.";
    UninitializedDevice "uninitialized-device" "A read gets device memory that nothing has filled.";
    FreedWhileMapped "freed-while-mapped" "Host memory ends its life while it still has a device copy.";
    MissingWait "missing-wait" "An operation needs the result of asynchronous work that nothing has waited for.";
    Race "race" "Iterations that may run at the same time use the same memory, and one writes it.";
}

impl Kind {
    /// Whether it is reported unless the user says otherwise.
    pub fn is_reported_by_default(self) -> bool {
        self != Self::NeverUnmapped
    }

    /// The kind with this [name](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
