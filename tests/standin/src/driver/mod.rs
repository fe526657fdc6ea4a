//! The state of the driver, and the checks that it makes when it is called.

mod api;
mod streams;

use streams::{Point, Stream, Volume, Work};

use crate::error::Code;
use crate::machine::{Launch, Resources};
use crate::memory::{self, Memory, Origin};
use crate::ptx::{self, Module};
use crate::settings::{Random, Settings};

type Result<T = ()> = std::result::Result<T, Code>;

const MOST_THREADS: u32 = 1024;
const MOST_PARAMETER_BYTES: usize = 4096;
const LARGEST_PITCH: u64 = i32::MAX as u64;
/// The shared memory that a kernel may have without asking, and with.
const USUAL_SHARED_BYTES: usize = 48 << 10;
const MOST_SHARED_BYTES: usize = 96 << 10;

/// A device with its primary context, which is the only one that it has.
struct Context {
    is_retained: bool,
    /// The bytes that `cuMemAlloc` has given out.
    used: usize,
    streams: Vec<Stream>,
    /// Where each event was last recorded.
    events: Vec<Option<Point>>,
    modules: Vec<Module>,
    kernels: Vec<Kernel>,
    resources: Resources,
    /// The heap's size is fixed by the first launch of code that can use it.
    is_heap_fixed: bool,
    /// A kernel's fault, which every later call gives too.
    fault: Option<Code>,
}

struct Kernel {
    module: usize,
    function: usize,
    static_shared_len: usize,
    most_dynamic_shared_len: usize,
}

struct Driver {
    settings: Settings,
    random: Random,
    memory: Memory,
    contexts: Vec<Context>,
}

/// What a handle stands for. It holds this, its device and an index, so that a wrong one is refused.
#[derive(Clone, Copy)]
enum Object {
    Context = 1,
    Stream,
    Event,
    Module,
    Kernel,
}

impl Object {
    fn handle(self, device: usize, index: usize) -> u64 {
        (self as u64) << 56 | (device as u64) << 40 | index as u64
    }

    /// The index in a handle of one of a device's `count` objects.
    fn index(self, handle: u64, device: usize, count: usize) -> Result<usize> {
        Some((handle ^ self.handle(device, 0)) as usize).filter(|&index| index < count).ok_or(Code::InvalidHandle)
    }
}

/// Refuses an argument, and says why, which a real driver does not.
fn require(condition: bool, complaint: impl std::fmt::Display) -> Result {
    if !condition {
        eprintln!("stand-in: {complaint}");
    }
    condition.then_some(()).ok_or(Code::InvalidValue)
}

impl Driver {
    fn new(settings: Settings) -> Driver {
        let context = |device| Context {
            is_retained: false,
            used: 0,
            streams: vec![Stream::new(true)],
            events: Vec::new(),
            modules: Vec::new(),
            kernels: Vec::new(),
            resources: Resources::new(device),
            is_heap_fixed: false,
            fault: None,
        };
        let contexts = (0..settings.devices).map(context).collect();
        Driver { random: Random(settings.seed), settings, memory: Memory::default(), contexts }
    }

    fn device(&self, ordinal: i32) -> Result<usize> {
        usize::try_from(ordinal).ok().filter(|&device| device < self.contexts.len()).ok_or(Code::InvalidDevice)
    }

    fn stream(&self, device: usize, handle: u64) -> Result<usize> {
        const LEGACY: u64 = 1;
        if handle <= LEGACY {
            Ok(streams::DEFAULT)
        } else {
            Object::Stream.index(handle, device, self.contexts[device].streams.len())
        }
    }

    fn event(&mut self, device: usize, handle: u64) -> Result<&mut Option<Point>> {
        let events = &mut self.contexts[device].events;
        Object::Event.index(handle, device, events.len()).map(|index| &mut events[index])
    }

    fn kernel(&mut self, device: usize, handle: u64) -> Result<&mut Kernel> {
        let kernels = &mut self.contexts[device].kernels;
        Object::Kernel.index(handle, device, kernels.len()).map(|index| &mut kernels[index])
    }

    fn allocate(&mut self, device: usize, len: usize) -> Result<u64> {
        require(len != 0, "an allocation is empty")?;
        let used = &mut self.contexts[device].used;
        let total = used.checked_add(len).filter(|&total| total <= self.settings.memory).ok_or(Code::OutOfMemory)?;
        self.memory.allocate(device, Origin::Host, len).inspect(|_| *used = total).ok_or(Code::OutOfMemory)
    }

    fn free(&mut self, device: usize, address: u64) -> Result {
        self.finish(device)?;
        let freed = self.memory.free(address, Origin::Host).map(|(owner, len)| self.contexts[owner].used -= len);
        require(freed.is_some() || address == 0, format_args!("{address:#x} is freed, but is not an allocation"))
    }

    fn check_range(&mut self, address: u64, len: u64) -> Result {
        match self.memory.find(address, len as usize) {
            Ok((allocation, _)) => {
                require(allocation.origin != Origin::Heap, "the host cannot reach the kernels' heap")
            }
            Err(fault) => require(false, format_args!("in a copy, {}", fault.reason)),
        }
    }

    fn copy(&mut self, device: usize, stream: u64, to: Volume, from: Volume, extents: [u64; 3]) -> Result {
        let (stream, [width, rows, planes]) = (self.stream(device, stream)?, extents);
        if extents.contains(&0) {
            return Ok(());
        }
        for Volume { is_on_device, start, pitch, height } in [to, from] {
            let fits = (width..=LARGEST_PITCH).contains(&pitch) && (planes == 1 || rows <= height);
            require(fits || rows * planes == 1, "a copy's pitch or height is out of range")?;
            if is_on_device {
                self.check_range(start, ((planes - 1) * height + rows - 1) * pitch + width)?;
            } else {
                require(
                    start != 0 && !memory::is_device_address(start),
                    format_args!("{start:#x} is not on the host"),
                )?;
            }
        }
        self.submit(device, stream, Work::Copy { to, from, extents });
        Ok(())
    }

    fn fill(&mut self, device: usize, stream: u64, to: u64, byte: u8, len: usize) -> Result {
        let stream = self.stream(device, stream)?;
        if len != 0 {
            self.check_range(to, len as u64)?;
            self.submit(device, stream, Work::Fill { to, byte, len });
        }
        Ok(())
    }

    /// Gives the module's handle, or the text of the error log.
    fn load(&mut self, device: usize, text: &str) -> std::result::Result<u64, String> {
        let modules = &mut self.contexts[device].modules;
        modules.push(ptx::load(text, &mut self.memory, device)?);
        Ok(Object::Module.handle(device, modules.len() - 1))
    }

    fn find_kernel(&mut self, device: usize, handle: u64, name: &str) -> Result<u64> {
        let Context { modules, kernels, .. } = &mut self.contexts[device];
        let module = Object::Module.index(handle, device, modules.len())?;
        let function = modules[module].kernel(name).ok_or(Code::NotFound)?;
        let index = kernels.iter().position(|it| (it.module, it.function) == (module, function)).unwrap_or_else(|| {
            let static_shared_len = modules[module].static_shared_len(function);
            let most_dynamic_shared_len = USUAL_SHARED_BYTES.saturating_sub(static_shared_len);
            kernels.push(Kernel { module, function, static_shared_len, most_dynamic_shared_len });
            kernels.len() - 1
        });
        Ok(Object::Kernel.handle(device, index))
    }

    /// `parameters` gives the bytes of the kernel's parameters, whose places it is told.
    fn launch(
        &mut self,
        device: usize,
        (kernel, stream): (u64, u64),
        (blocks, threads, dynamic_shared_len): ([u32; 3], [u32; 3], usize),
        parameters: impl FnOnce(&[ptx::Slot]) -> Result<Vec<u8>>,
    ) -> Result {
        let stream = self.stream(device, stream)?;
        let Kernel { module, function: kernel, static_shared_len, most_dynamic_shared_len } =
            *self.kernel(device, kernel)?;
        let context = &mut self.contexts[device];
        let functions = &context.modules[module].functions;
        let (function, count) = (&functions[kernel], threads.into_iter().fold(1, u32::saturating_mul));
        let check = |condition, problem| require(condition, format_args!("kernel `{}`: {problem}", function.name));
        let fits =
            |extents: [u32; 3], limits: [u32; 3]| extents.iter().zip(limits).all(|(it, most)| (1..=most).contains(it));
        check(fits(blocks, [i32::MAX as u32, 65535, 65535]), "the size of the grid is out of range")?;
        check(
            fits(threads, [MOST_THREADS, MOST_THREADS, 64]) && count <= MOST_THREADS,
            "the size of a block is out of range",
        )?;
        check(function.most_threads.is_none_or(|most| count <= most), "a block is larger than `.maxntid`")?;
        check(function.required_threads.is_none_or(|it| it == threads), "a block differs from `.reqntid`")?;
        let has_room = static_shared_len <= USUAL_SHARED_BYTES && dynamic_shared_len <= most_dynamic_shared_len;
        check(has_room, "it has too much shared memory")?;
        let (parameters, len) =
            (parameters(&function.parameters)?, function.parameters.last().map_or(0, |it| it.offset + it.len));
        check(len <= MOST_PARAMETER_BYTES, "its parameters are too large")?;
        check(parameters.len() == len, "the arguments do not have the size of its parameters")?;
        context.is_heap_fixed |=
            functions.iter().any(|it| it.definition == ptx::Definition::Builtin(ptx::Builtin::Malloc));
        let launch = Launch { kernel, blocks, threads, dynamic_shared_len, parameters };
        self.submit(device, stream, Work::Kernel { module, launch });
        Ok(())
    }
}
