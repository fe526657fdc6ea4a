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
    /// `(site, condition, queue)`: starts a directive. It is null if the condition is zero, and then does nothing.
    BEGIN = accolade_begin(Address, I32, I64) -> Address;
    /// `(directive, queue)`: makes the directive wait for a queue.
    WAIT = accolade_wait(Address, I64);
    /// `(directive, device number, queue)`: the same for a queue of a device that need not be the current one.
    WAIT_DEVICE = accolade_wait_device(Address, I32, I64);
    /// `(directive)`: makes the directive wait for every queue.
    WAIT_ALL = accolade_wait_all(Address);
    /// `(directive, lower, upper)`: one dimension of the next clause's subarray, counted from zero.
    BOUNDS = accolade_bounds(Address, I64, I64);
    /// `(directive, clause, name, data, pointer)`: a clause's entry actions. Gives the device address, or null.
    CLAUSE = accolade_clause(Address, I32, Address, Descriptor, Address) -> Address;
    /// `(descriptor, address)`: points a copy of a descriptor at that address.
    REBASE = accolade_rebase(Address, Address);
    /// `(directive, pointer, copy, address)`: the descriptor that a compute region is to use for a pointer whose clause
    /// gave that address. It is the device's own, which on a GPU the host cannot read, or else `copy`, or the pointer itself if the region is on the host.
    POINTER = accolade_pointer(Address, Address, Address, Address) -> Address;
    /// `(directive, setting, device kind, value)`: `init`, `shutdown` and `set`.
    CONFIGURE = accolade_configure(Address, I32, I32, I64);
    /// `(directive)`: starts a compute region that lowered code runs itself, after the work that is on its queue.
    /// A directive that uses `DEFER` or `KERNEL` does not call it.
    LAUNCH = accolade_launch(Address);
    /// `(directive, function, arguments, size)`: `function(arguments)` is a compute region on the host's cores, which
    /// runs when the directive's queue reaches it. It is given the block or a copy, at a multiple of 16.
    DEFER = accolade_defer(Address, Address, Address, I64);
    /// `(directive)`: whether there is a directive and its device is a GPU, which takes `KERNEL` and nothing else.
    IS_GPU = accolade_is_gpu(Address) -> I32;
    /// `(text)`: registers an image of device code that ends in a NUL. It may come before `START`.
    IMAGE = accolade_image(Address);
    /// `(symbol, host)`: in each image that has it, that 8-byte global holds at every launch the device address of the
    /// host's variable, or zero if that is not present. It may come before `START`.
    DEVICE_GLOBAL = accolade_device_global(Address, Address);
    /// `(directive, site, name, gangs, lanes, shared bytes, arguments, size)`: puts a kernel on the directive's queue.
    /// The block is the value of its only parameter, and has that size exactly. At least one gang runs.
    KERNEL = accolade_kernel(Address, Address, Address, I64, I32, I32, Address, I64);
    /// `(directive, lanes)`: how many gangs of that size fill the device.
    GANGS = accolade_gangs(Address, I32) -> I64;
    /// `(directive, data, size)`: a device address at which the directive's later work finds what the data is now.
    STAGE = accolade_stage(Address, Address, I64) -> Address;
    /// `(directive, size)`: device memory for the directive's later work, at a multiple of 16 as that of `STAGE` is.
    SCRATCH = accolade_scratch(Address, I64) -> Address;
    /// `(directive)`: how many blocks `STAGE` and `SCRATCH` have given it.
    TEMPORARIES = accolade_temporaries(Address) -> I64;
    /// `(directive, number)`: work that is queued from now on needs only that many of them, the oldest.
    RELEASE = accolade_release(Address, I64);
    /// `(directive, to, device address, size)`: waits for the directive's kernels so far, and copies to the host.
    RETRIEVE = accolade_retrieve(Address, Address, Address, I64);
    /// `(directive)`: until `END_MIRROR`, the clause `MIRROR` and `GLOBAL` give this thread copies of the device's data.
    MIRROR = accolade_mirror(Address);
    /// Sends back what has changed in those copies, and frees them.
    END_MIRROR = accolade_end_mirror();
    /// `(directive)`: ends the region, and performs the exit actions of every clause.
    END = accolade_end(Address);
    /// A token for the compute region that the calling thread is running, or zero if it is running none.
    ON_DEVICE = accolade_on_device() -> I32;
    /// `(token)`: puts a thread of a team where `ON_DEVICE` says its leader is, and gives where it was.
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
    /// `(site, name, data, count, reads, writes)`: the next call may be of code that the sanitizer does not see, and uses
    /// that many elements from the start of the data, or all if the count is negative.
    LEND = accolade_lend(Address, Address, Descriptor, I64, I32, I32);
    /// That call has returned.
    END_LOANS = accolade_end_loans();
    /// `(free gangs)`: a compute construct begins, in which gangs do or do not run without waiting for each other.
    CONSTRUCT = accolade_construct(I32);
    /// `(site, indices, levels)`: a parallel loop begins. The names of its variables have commas between them.
    LOOP = accolade_loop(Address, Address, Address);
    /// `(data, sharing)`: how the iterations of that loop have a variable.
    SHARE = accolade_share(Descriptor, I32);
    /// `(first, second, third)`: an iteration of it begins, with these values of its variables.
    ITERATION = accolade_iteration(I64, I64, I64);
    /// The loop has ended.
    END_LOOP = accolade_end_loop();
    /// `(begins)`: an `atomic` construct begins or ends.
    ATOMIC = accolade_atomic(I32);
    /// `(site, variable)`: a local variable's procedure is returning.
    OUT_OF_SCOPE = accolade_out_of_scope(Address, Descriptor);
    /// The main program has reached its end, and not a `stop`.
    PROGRAM_END = accolade_program_end();
}
