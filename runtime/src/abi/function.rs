//! The entry points that lowered code calls. The runtime does not compile if a function differs from its row.

/// How an argument or a result is passed.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Parameter {
    /// A 32-bit integer.
    I32,
    /// A 64-bit integer.
    I64,
    /// Any pointer: a directive, a string, data, or the own descriptor of an allocatable.
    Address,
    /// A descriptor that the caller holds as a value, and so passes the address of a copy of.
    Descriptor,
}

/// An entry point.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Function {
    /// Its symbol.
    pub name: &'static str,
    /// Its parameters, in order.
    pub parameters: &'static [Parameter],
    /// Its result, if it has one.
    pub result: Option<Parameter>,
}

macro_rules! functions {
    ($($(#[$doc:meta])* $constant:ident = $name:ident($($parameter:ident),*) $(-> $result:ident)?;)*) => {$(
        $(#[$doc])*
        pub const $constant: Function = Function {
            name: stringify!($name),
            parameters: &[$(Parameter::$parameter),*],
            result: [$(Some(Parameter::$result),)? None][0],
        };

        // A call that is type-checked and never made.
        #[cfg(feature = "library")]
        const _: fn() = || {
            let result = crate::entry::$name($(crate::entry::signature::argument::<{ Parameter::$parameter as u8 }, _>()),*);
            $(let result = crate::entry::signature::returned::<{ Parameter::$result as u8 }, _>(result);)?
            let () = result;
        };
    )*};
}

functions! {
    /// `(work)`: how many threads pay for that many loads, stores and sums.
    TEAM_SIZE = accolade_team_size(I64) -> I32;
    /// `(dimension, part, parts)`: says which gang the thread is until it says so again, with a dimension of zero.
    JOIN = accolade_join(I32, I32, I32);
    /// `(dimension)`: which gang of that dimension the thread is, counted from zero.
    PART = accolade_part(I32) -> I32;
    /// `(dimension)`: how many gangs there are along it.
    PARTS = accolade_parts(I32) -> I32;
    /// `(stamp)`: admits an object.
    START = accolade_start(Address);
    /// The size of a team of threads.
    NUM_THREADS = accolade_num_threads() -> I32;
    /// `(site, condition, queue)`: starts a directive. It is null if the condition is zero, and then does nothing.
    BEGIN = accolade_begin(Address, I32, I64) -> Address;
    /// `(directive, queue)`: makes the directive wait for a queue.
    WAIT = accolade_wait(Address, I64);
    /// `(directive)`: makes the directive wait for every queue.
    WAIT_ALL = accolade_wait_all(Address);
    /// `(directive, lower, upper)`: one dimension of the next clause's subarray, counted from zero.
    BOUNDS = accolade_bounds(Address, I64, I64);
    /// `(directive, clause, name, data, pointer)`: a clause's entry actions. Gives the device address, or null.
    CLAUSE = accolade_clause(Address, I32, Address, Descriptor, Address) -> Address;
    /// `(descriptor, address)`: points a copy of a descriptor at that address.
    REBASE = accolade_rebase(Address, Address);
    /// `(directive, pointer, copy, address)`: the descriptor that a compute region is to use for a pointer whose clause
    /// gave that address. It is the device's own, or else `copy`, or the pointer itself if the region is on the host.
    POINTER = accolade_pointer(Address, Address, Address, Address) -> Address;
    /// `(directive, setting, device kind, value)`: `init`, `shutdown` and `set`.
    CONFIGURE = accolade_configure(Address, I32, I32, I64);
    /// `(directive)`: starts a compute region.
    LAUNCH = accolade_launch(Address);
    /// `(directive)`: ends the region, and performs the exit actions of every clause.
    END = accolade_end(Address);
    /// The kind of device whose compute region the calling thread is running, or zero.
    ON_DEVICE = accolade_on_device() -> I32;
    /// `(device kind)`: puts a thread of a team where `ON_DEVICE` says its leader is, and gives where it was.
    MOVE_THREAD = accolade_move_thread(I32) -> I32;
    /// `(address)`: the copy of a global that the calling thread works on.
    GLOBAL = accolade_global(Address) -> Address;
    /// `(data)`: a constant has been copied there, to be an argument. Gives a handle.
    CONSTANT = accolade_constant(Descriptor) -> Address;
    /// `(handle)`: the call with that argument has returned.
    END_CONSTANT = accolade_end_constant(Address);
    /// `(address)`: a function is about to put its array result there.
    RESULT = accolade_result(Address);
    /// `(site, data)`: that result has been assigned to this variable.
    END_RESULT = accolade_end_result(Address, Descriptor);
    /// `(descriptor)`: a declared variable has been allocated.
    ALLOCATED = accolade_allocated(Address);
    /// `(descriptor)`: a declared variable is about to be deallocated.
    DEALLOCATING = accolade_deallocating(Address);
    /// `(site)`: names the statement that is about to call a routine, and gives the one named before.
    AT = accolade_at(Address) -> Address;
    /// `(site, name, data)`: the sanitizer's check of a read.
    READ = accolade_read(Address, Address, Descriptor);
    /// `(site, name, data)`: the sanitizer's check of a write.
    WRITE = accolade_write(Address, Address, Descriptor);
    /// `(site, name, pointer)`: the sanitizer's check of a pointer that is followed.
    FOLLOW = accolade_follow(Address, Address, Address);
    /// `(site, variable)`: a local variable's procedure is returning.
    OUT_OF_SCOPE = accolade_out_of_scope(Address, Descriptor);
    /// The main program has reached its end, and not a `stop`.
    PROGRAM_END = accolade_program_end();
}
