//! The images that one device has loaded: their kernels, their globals, and the limits that they need.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_int};

use super::driver::{self, code, unless};
use super::{Problem, Session};
use crate::abi::Status;
use crate::image;
use crate::process::settings;
use crate::queue::Queue;
use crate::section::Brick;
use crate::site::Text;

/// A kernel may have this much shared memory without asking.
const USUAL_SHARED_BYTES: u32 = 48 << 10;

struct Module {
    handle: usize,
    prints: bool,
    /// For each of `Modules::globals` that has been looked up: its address and value, if this image has it.
    globals: Vec<Option<(usize, usize)>>,
}

#[derive(Clone, Copy)]
pub(super) struct Function {
    pub(super) handle: usize,
    /// Whether something in its image calls `vprintf`.
    pub(super) may_print: bool,
    shared_bytes: u32,
}

#[derive(Default)]
pub(super) struct Modules {
    loaded: BTreeMap<Text, Module>,
    /// By the address of the name, so that a launch compares no text.
    functions: BTreeMap<Text, Function>,
    /// What the images' globals must hold. The list only grows.
    globals: Vec<(Text, usize)>,
    stack_bytes: usize,
    has_heap: bool,
}

impl Modules {
    /// The kernel of that name, ready for that much shared memory.
    pub(super) fn function(&mut self, session: &Session, name: Text, shared_bytes: u32) -> Result<Function, Problem> {
        const MAX_DYNAMIC_SHARED_SIZE: c_int = 8;
        let mut function = match self.functions.get(&name) {
            Some(&function) if shared_bytes <= function.shared_bytes => return Ok(function),
            Some(&function) => function,
            None => self.find(session, name)?,
        };
        if shared_bytes > function.shared_bytes {
            session.driver.set_function_attribute(function.handle, MAX_DYNAMIC_SHARED_SIZE, shared_bytes as c_int)?;
            function.shared_bytes = shared_bytes;
        }
        self.functions.insert(name, function);
        Ok(function)
    }

    pub(super) fn set_globals(&mut self, session: &Session, values: Vec<(Text, usize)>) -> driver::Result<()> {
        self.globals = values;
        self.loaded.values_mut().try_for_each(|module| module.refresh(session, &self.globals))
    }

    fn find(&mut self, session: &Session, name: Text) -> Result<Function, Problem> {
        const STATIC_SHARED_SIZE: c_int = 1;
        for image in image::images().into_iter().filter(|image| image.as_str().contains(name.as_str())) {
            if !self.loaded.contains_key(&image) {
                let module = self.load(session, image)?;
                self.loaded.insert(image, module);
            }
            let module = &self.loaded[&image];
            if let Some(handle) = unless(code::NOT_FOUND, session.driver.function(module.handle, name.as_ptr()))? {
                let fixed = session.driver.function_attribute(STATIC_SHARED_SIZE, handle)?.unsigned_abs();
                let shared_bytes = USUAL_SHARED_BYTES.saturating_sub(fixed);
                return Ok(Function { handle, may_print: module.prints, shared_bytes });
            }
        }
        Err(Problem::Other(format!("the program has no device code for `{name}`; link it with `accolade fc`")))
    }

    fn load(&mut self, session: &Session, image: Text) -> Result<Module, Problem> {
        const ERROR_LOG_AND_ITS_SIZE: [c_int; 2] = [5, 6];
        self.raise_limits(session, image.as_str())?;
        let mut log = vec![0_u8; 16 << 10];
        let mut values = [log.as_mut_ptr().expose_provenance(), log.len() - 1];
        let loaded =
            session.driver.load_module(image.as_ptr().expose_provenance(), 2, &ERROR_LOG_AND_ITS_SIZE, &mut values);
        let handle = loaded.map_err(|failure| {
            if code::is_kernel_fault(failure.code) {
                return failure.into();
            }
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            let message =
                format!("the driver cannot load the device code: {}\n{log}", session.driver.reason(failure.code));
            Problem::Other(message.trim_end().to_owned())
        })?;
        let mut module = Module { handle, prints: image.as_str().contains("vprintf"), globals: Vec::new() };
        let status = CString::new(Status::SYMBOL).expect("a symbol holds no NUL");
        if let Some(slot) = unless(code::NOT_FOUND, session.driver.global(&mut 0, handle, status.as_ptr()))? {
            store(session, slot, session.driver.pinned_on_device(session.status, 0)?)?;
        }
        module.refresh(session, &self.globals)?;
        Ok(module)
    }

    /// The driver cannot size a stack with recursion or `alloca`, and its heap holds 8 MiB. Both take device memory
    /// from the program, the stack for every thread that can be resident, so only images that may need them get more.
    fn raise_limits(&mut self, session: &Session, ptx: &str) -> driver::Result<()> {
        const STACK_SIZE: c_int = 0;
        const MALLOC_HEAP_SIZE: c_int = 2;
        let wanted = match () {
            _ if ptx.contains("alloca.") => 32 << 10,
            _ if ptx.contains(".func") => 4 << 10,
            _ => 0,
        };
        let affordable = session.memory_bytes / 8 / session.resident_threads.max(1) / 1024 * 1024;
        let stack_bytes = settings().stack_bytes.unwrap_or(affordable.min(wanted));
        if stack_bytes > self.stack_bytes && stack_bytes > session.driver.limit(STACK_SIZE)? {
            session.driver.set_limit(STACK_SIZE, stack_bytes)?;
            self.stack_bytes = stack_bytes;
        }
        if !self.has_heap && ptx.contains("malloc") {
            let heap_bytes = settings().heap_bytes.unwrap_or((session.memory_bytes / 16).min(1 << 30));
            // The size is fixed for good if a library has used the heap already.
            unless(code::INVALID_VALUE, session.driver.set_limit(MALLOC_HEAP_SIZE, heap_bytes))?;
            self.has_heap = true;
        }
        Ok(())
    }
}

impl Module {
    fn refresh(&mut self, session: &Session, values: &[(Text, usize)]) -> driver::Result<()> {
        for (index, &(symbol, value)) in values.iter().enumerate() {
            if index == self.globals.len() {
                let slot = unless(code::NOT_FOUND, session.driver.global(&mut 0, self.handle, symbol.as_ptr()))?;
                self.globals.push(slot.map(|slot| (slot, 0)));
            }
            if let Some((slot, stored)) = self.globals[index].as_mut().filter(|(_, stored)| *stored != value) {
                // Kernels that are queued must still find the old address.
                if *stored != 0 {
                    session.streams.finish(None)?;
                }
                store(session, *slot, value)?;
                *stored = value;
            }
        }
        Ok(())
    }
}

/// Stores an address where kernels on every queue will find it.
fn store(session: &Session, slot: usize, value: usize) -> driver::Result<()> {
    session.upload_and_wait(slot, Brick::of(crate::memory::span_of(&value.to_ne_bytes())), Queue::Sync)
}
