//! The entry points of the driver API, as `cuda.h` declares them.

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_uint};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::streams::{Stream, Volume, Work};
use super::{Driver, LARGEST_PITCH, MOST_SHARED_BYTES, MOST_THREADS, Object, Result, USUAL_SHARED_BYTES, require};
use crate::error::{self, Code};
use crate::host;
use crate::ptx::Slot;
use crate::settings::Settings;

const VERSION: c_int = 12090;

static DRIVER: Mutex<Option<Driver>> = Mutex::new(None);
static HAS_ENDED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The device of the thread's current context.
    static CURRENT: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Where a function stores a result.
type Out<'a, T> = Option<&'a mut T>;

fn put<T>(out: Out<'_, T>, value: T) -> Result {
    out.map(|out| *out = value).ok_or(Code::InvalidValue)
}

fn status(result: Result) -> c_int {
    result.err().map_or(0, |code| code as c_int)
}

fn with_driver(call: impl FnOnce(&mut Driver) -> Result) -> c_int {
    let mut driver = DRIVER.lock().unwrap_or_else(PoisonError::into_inner);
    status(if HAS_ENDED.load(Relaxed) {
        Err(Code::Deinitialized)
    } else {
        driver.as_mut().ok_or(Code::NotInitialized).and_then(call)
    })
}

fn with_context(call: impl FnOnce(&mut Driver, usize) -> Result) -> c_int {
    with_driver(|driver| {
        let device = CURRENT.get().ok_or(Code::InvalidContext)?;
        driver.contexts[device].fault.map_or_else(|| call(driver, device), Err)
    })
}

/// Defines entry points whose bodies are closures for `$with`.
macro_rules! entries {
    ($with:ident: $(fn $name:ident($($argument:ident: $type:ty),*) $body:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $type),*) -> c_int {
            $with($body)
        }
    )*};
}

#[unsafe(no_mangle)]
extern "C" fn cuInit(flags: c_uint) -> c_int {
    extern "C" fn end() {
        HAS_ENDED.store(true, Relaxed);
    }
    let mut driver = DRIVER.lock().unwrap_or_else(PoisonError::into_inner);
    match Settings::from_environment() {
        _ if flags != 0 || driver.is_some() => status(require(flags == 0, "`cuInit` takes no flags")),
        Err(complaint) => status(require(false, complaint)),
        Ok(Settings { devices: 0, .. }) => Code::NoDevice as c_int,
        Ok(settings) => {
            *driver = Some(Driver::new(settings));
            // SAFETY: the handler is a plain function, which the C library runs before it unloads this one.
            unsafe { libc::atexit(end) };
            0
        }
    }
}

entries! { status:
    fn cuDriverGetVersion(version: Out<'_, c_int>) put(version, VERSION);
    fn cuGetErrorString(code: c_int, text: Out<'_, *const c_char>) {
        error::text_of(code).ok_or(Code::InvalidValue).and_then(|it| put(text, it.as_ptr()))
    };
}

/// The device is a small one, so that a launch which fills it is quick.
fn attribute(number: c_int) -> Option<u32> {
    Some(match number {
        1 => MOST_THREADS,
        8 => USUAL_SHARED_BYTES as u32,
        // The size of a warp.
        10 => 32,
        11 => LARGEST_PITCH as u32,
        // Multiprocessors, and the threads and blocks that each holds.
        16 => 2,
        39 => 1024,
        106 => 4,
        // The compute capability.
        75 => 9,
        76 => 0,
        97 => MOST_SHARED_BYTES as u32,
        _ => return None,
    })
}

entries! { with_driver:
    fn cuDeviceGetCount(count: Out<'_, c_int>) |driver| put(count, driver.contexts.len() as c_int);
    fn cuDeviceGet(device: Out<'_, c_int>, ordinal: c_int) |driver| put(device, driver.device(ordinal)? as c_int);
    fn cuDeviceGetName(name: u64, room: c_int, device: c_int) |driver| {
        require(name != 0 && room > 0, "there is no room for the name")?;
        driver.device(device).map(|_| _ = host::store_text(name, room as usize, "Stand-in GPU"))
    };
    fn cuDeviceGetAttribute(value: Out<'_, u32>, number: c_int, device: c_int) |driver| {
        driver.device(device).and_then(|_| put(value, attribute(number).ok_or(Code::InvalidValue)?))
    };
    fn cuDeviceTotalMem_v2(bytes: Out<'_, usize>, device: c_int) |driver| {
        driver.device(device).and_then(|_| put(bytes, driver.settings.memory))
    };
    fn cuDevicePrimaryCtxRetain(context: Out<'_, u64>, device: c_int) |driver| {
        let device = driver.device(device)?;
        driver.contexts[device].is_retained = true;
        put(context, Object::Context.handle(0, device))
    };
    fn cuDevicePrimaryCtxGetState(device: c_int, flags: Out<'_, c_uint>, is_active: Out<'_, c_int>) |driver| {
        put(flags, 0).and(put(is_active, driver.contexts[driver.device(device)?].is_retained.into()))
    };
    fn cuCtxSetCurrent(context: u64) |driver| {
        let device = Object::Context.index(context, 0, driver.contexts.len()).ok();
        let device = device.filter(|&device| driver.contexts[device].is_retained);
        (device.is_some() || context == 0).then(|| CURRENT.set(device)).ok_or(Code::InvalidContext)
    };
}

const STACK_SIZE: c_int = 0;
const MALLOC_HEAP_SIZE: c_int = 2;

entries! { with_context:
    fn cuCtxGetDevice(ordinal: Out<'_, c_int>) |_, device| put(ordinal, device as c_int);
    fn cuCtxSynchronize() |driver, device| driver.finish(device);
    fn cuCtxGetLimit(value: Out<'_, usize>, limit: c_int) |driver, device| match limit {
        STACK_SIZE => put(value, driver.contexts[device].resources.stack_limit),
        MALLOC_HEAP_SIZE => put(value, driver.contexts[device].resources.heap_limit),
        _ => Err(Code::UnsupportedLimit),
    };
    fn cuCtxSetLimit(limit: c_int, value: usize) |driver, device| {
        driver.finish(device)?;
        let context = &mut driver.contexts[device];
        match limit {
            STACK_SIZE if value <= 512 << 10 => context.resources.stack_limit = value,
            MALLOC_HEAP_SIZE if !context.is_heap_fixed => context.resources.heap_limit = value,
            STACK_SIZE | MALLOC_HEAP_SIZE => return Err(Code::InvalidValue),
            _ => return Err(Code::UnsupportedLimit),
        }
        Ok(())
    };
}

fn on_host(start: u64) -> Volume {
    Volume { is_on_device: false, start, pitch: 0, height: 0 }
}

fn on_device(start: u64) -> Volume {
    Volume { is_on_device: true, ..on_host(start) }
}

/// One side of a `CUDA_MEMCPY3D`.
#[repr(C)]
struct Side {
    origin: [u64; 3],
    level: u64,
    memory_type: c_uint,
    host: u64,
    device: u64,
    array: u64,
    reserved: u64,
    pitch: u64,
    height: u64,
}

#[repr(C)]
struct Copy3d {
    from: Side,
    to: Side,
    extents: [u64; 3],
}

impl Side {
    fn volume(&self) -> Result<Volume> {
        let &Side { origin: [x, y, z], level, memory_type, host, device, reserved, pitch, height, .. } = self;
        require(
            level == 0 && reserved == 0 && matches!(memory_type, 1 | 2),
            "a side of a 3D copy is not plain memory",
        )?;
        let (is_on_device, start) = if memory_type == 2 { (true, device) } else { (false, host) };
        Ok(Volume { is_on_device, start: start + (z * height + y) * pitch + x, pitch, height })
    }
}

fn copy_and_wait(driver: &mut Driver, device: usize, to: Volume, from: Volume, len: u64) -> Result {
    driver.copy(device, 0, to, from, [len, 1, 1])?;
    let end = driver.end_of(device, super::streams::DEFAULT);
    driver.reach(device, end)
}

entries! { with_context:
    fn cuMemGetInfo_v2(free: Out<'_, usize>, total: Out<'_, usize>) |driver, device| {
        put(free, driver.settings.memory - driver.contexts[device].used).and(put(total, driver.settings.memory))
    };
    fn cuMemAlloc_v2(address: Out<'_, u64>, len: usize) |driver, device| put(address, driver.allocate(device, len)?);
    fn cuMemFree_v2(address: u64) |driver, device| driver.free(device, address);
    fn cuMemHostAlloc(address: Out<'_, u64>, len: usize, flags: c_uint) |driver, _| {
        require(flags < 8, "`cuMemHostAlloc` has an unknown flag")?;
        if len > driver.settings.memory { Err(Code::OutOfMemory) } else { put(address, driver.memory.allocate_pinned(len)) }
    };
    fn cuMemFreeHost(address: u64) |driver, device| {
        driver.finish(device)?;
        require(driver.memory.free_pinned(address), "memory that is not pinned is freed")
    };
    fn cuMemHostGetDevicePointer_v2(on_device: Out<'_, u64>, address: u64, flags: c_uint) |driver, _| {
        require(flags == 0 && driver.memory.pinned(address, 1).is_some(), "the memory is not pinned")?;
        put(on_device, address)
    };
    fn cuMemsetD8Async(to: u64, byte: u8, len: usize, stream: u64) |driver, device| driver.fill(device, stream, to, byte, len);
    fn cuMemcpyHtoD_v2(to: u64, from: u64, len: u64) |driver, device| {
        copy_and_wait(driver, device, on_device(to), on_host(from), len)
    };
    fn cuMemcpyDtoH_v2(to: u64, from: u64, len: u64) |driver, device| {
        copy_and_wait(driver, device, on_host(to), on_device(from), len)
    };
    fn cuMemcpyHtoDAsync_v2(to: u64, from: u64, len: u64, stream: u64) |driver, device| {
        driver.copy(device, stream, on_device(to), on_host(from), [len, 1, 1])
    };
    fn cuMemcpyDtoHAsync_v2(to: u64, from: u64, len: u64, stream: u64) |driver, device| {
        driver.copy(device, stream, on_host(to), on_device(from), [len, 1, 1])
    };
    fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, len: u64, stream: u64) |driver, device| {
        driver.copy(device, stream, on_device(to), on_device(from), [len, 1, 1])
    };
    fn cuMemcpy3DAsync_v2(copy: Option<&Copy3d>, stream: u64) |driver, device| {
        let copy = copy.ok_or(Code::InvalidValue)?;
        driver.copy(device, stream, copy.to.volume()?, copy.from.volume()?, copy.extents)
    };
}

entries! { with_context:
    fn cuStreamCreate(stream: Out<'_, u64>, flags: c_uint) |driver, device| {
        require(flags <= 1, "a stream has an unknown flag")?;
        let streams = &mut driver.contexts[device].streams;
        streams.push(Stream::new(flags == 0));
        put(stream, Object::Stream.handle(device, streams.len() - 1))
    };
    fn cuStreamSynchronize(stream: u64) |driver, device| {
        let end = driver.end_of(device, driver.stream(device, stream)?);
        driver.reach(device, end)
    };
    fn cuStreamQuery(stream: u64) |driver, device| {
        let stream = driver.stream(device, stream)?;
        driver.poll(device, (stream, driver.contexts[device].streams[stream].end()))
    };
    fn cuStreamWaitEvent(stream: u64, event: u64, flags: c_uint) |driver, device| {
        let (stream, point) = (driver.stream(device, stream)?, *driver.event(device, event)?);
        require(flags == 0, "a wait has an unknown flag")?;
        point.into_iter().for_each(|point| driver.submit(device, stream, Work::Wait(point)));
        Ok(())
    };
    fn cuEventCreate(event: Out<'_, u64>, flags: c_uint) |driver, device| {
        require(flags < 8, "an event has an unknown flag")?;
        let events = &mut driver.contexts[device].events;
        events.push(None);
        put(event, Object::Event.handle(device, events.len() - 1))
    };
    fn cuEventRecord(event: u64, stream: u64) |driver, device| {
        let end = driver.end_of(device, driver.stream(device, stream)?);
        driver.event(device, event).map(|event| *event = Some(end))
    };
    fn cuEventSynchronize(event: u64) |driver, device| {
        let point = *driver.event(device, event)?;
        point.map_or(Ok(()), |point| driver.reach(device, point))
    };
    fn cuEventQuery(event: u64) |driver, device| {
        let point = *driver.event(device, event)?;
        point.map_or(Ok(()), |point| driver.poll(device, point))
    };
}

/// Loads a module. `options` and `values` are arrays of `count` elements.
fn load(driver: &mut Driver, device: usize, image: u64, count: usize, options: u64, values: u64) -> Result<u64> {
    const ERROR_LOG: u64 = 5;
    const ERROR_LOG_SIZE: u64 = 6;
    let index_of = |option| host::view(options, 4 * count).chunks(4).position(|it| host::little_endian(it) == option);
    driver.load(device, host::text(image).ok_or(Code::InvalidValue)?).map_err(|log| {
        match index_of(ERROR_LOG).zip(index_of(ERROR_LOG_SIZE)) {
            Some((buffer, size)) => {
                let len = host::store_text(host::word(values, buffer), host::word(values, size) as u32 as usize, &log);
                host::store_little_endian(host::bytes(values + 8 * size as u64, 8), len as u64);
            }
            None => eprintln!("stand-in: {log}"),
        }
        Code::InvalidPtx
    })
}

/// The bytes of a launch's arguments: from a pointer to each, or from a list of options that names one buffer.
fn arguments(slots: &[Slot], pointers: u64, extra: u64) -> Result<Vec<u8>> {
    const END: u64 = 0;
    const BUFFER: u64 = 1;
    const BUFFER_SIZE: u64 = 2;
    require(pointers == 0 || extra == 0, "a launch has both kinds of arguments")?;
    let mut bytes = Vec::new();
    if extra != 0 {
        let keys = (0..).step_by(2).take_while(|&index| host::word(extra, index) != END);
        let value =
            |key| keys.clone().find(|&index| host::word(extra, index) == key).map(|index| host::word(extra, index + 1));
        let (buffer, size) = value(BUFFER).zip(value(BUFFER_SIZE)).ok_or(Code::InvalidValue)?;
        bytes.extend(host::view(buffer, host::word(size, 0) as usize));
    }
    for (index, slot) in slots.iter().enumerate().filter(|_| pointers != 0) {
        bytes.resize(slot.offset, 0);
        bytes.extend(host::view(host::word(pointers, index), slot.len));
    }
    Ok(bytes)
}

const SHARED_SIZE: c_int = 1;
const MAX_DYNAMIC_SHARED_SIZE: c_int = 8;

entries! { with_context:
    fn cuModuleLoadData(module: Out<'_, u64>, image: u64) |driver, device| put(module, load(driver, device, image, 0, 0, 0)?);
    fn cuModuleLoadDataEx(module: Out<'_, u64>, image: u64, count: c_uint, options: u64, values: u64) |driver, device| {
        put(module, load(driver, device, image, count as usize, options, values)?)
    };
    fn cuModuleGetFunction(kernel: Out<'_, u64>, module: u64, name: u64) |driver, device| {
        put(kernel, driver.find_kernel(device, module, host::text(name).ok_or(Code::InvalidValue)?)?)
    };
    fn cuModuleGetGlobal_v2(address: Out<'_, u64>, len: Out<'_, usize>, module: u64, name: u64) |driver, device| {
        let modules = &driver.contexts[device].modules;
        let variables = &modules[Object::Module.index(module, device, modules.len())?].variables;
        let variable = variables.get(host::text(name).ok_or(Code::InvalidValue)?).ok_or(Code::NotFound)?;
        // One of the two may be null.
        put(address, variable.0).or(put(len, variable.1))
    };
    fn cuFuncGetAttribute(value: Out<'_, c_int>, attribute: c_int, kernel: u64) |driver, device| match attribute {
        SHARED_SIZE => put(value, driver.kernel(device, kernel)?.static_shared_len as c_int),
        MAX_DYNAMIC_SHARED_SIZE => put(value, driver.kernel(device, kernel)?.most_dynamic_shared_len as c_int),
        _ => Err(Code::InvalidValue),
    };
    fn cuFuncSetAttribute(kernel: u64, attribute: c_int, value: c_uint) |driver, device| {
        let kernel = driver.kernel(device, kernel)?;
        let fits = attribute == MAX_DYNAMIC_SHARED_SIZE && kernel.static_shared_len + value as usize <= MOST_SHARED_BYTES;
        require(fits, "a kernel cannot have that attribute").map(|()| kernel.most_dynamic_shared_len = value as usize)
    };
    fn cuLaunchKernel(
        kernel: u64, x: u32, y: u32, z: u32, threads_x: u32, threads_y: u32, threads_z: u32, shared_len: u32, stream: u64,
        pointers: u64, extra: u64
    ) |driver, device| {
        let shape = ([x, y, z], [threads_x, threads_y, threads_z], shared_len as usize);
        driver.launch(device, (kernel, stream), shape, |slots| arguments(slots, pointers, extra))
    };
}
