//! The functions of NVIDIA's driver API, from a library that is loaded when it is first needed.
//!
//! Handles and addresses are integers here. They come from the driver or from the program, as for [`crate::memory`].

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::{fmt, mem, ptr};

const LIBRARY: &CStr = c"libcuda.so.1";

/// A call that did not succeed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Failure {
    pub(super) function: &'static CStr,
    pub(super) code: c_int,
}

pub(super) type Result<T> = std::result::Result<T, Failure>;

/// The values of `CUresult` that are handled.
pub(super) mod code {
    pub(crate) const INVALID_VALUE: i32 = 1;
    pub(crate) const OUT_OF_MEMORY: i32 = 2;
    pub(crate) const NO_DEVICE: i32 = 100;
    pub(crate) const NOT_FOUND: i32 = 500;
    pub(crate) const NOT_READY: i32 = 600;

    /// Whether running code caused the error, and not the call that reports it.
    pub(crate) fn is_kernel_fault(code: i32) -> bool {
        matches!(code, 700 | 702 | 710 | 714..=719)
    }
}

/// One side of a `CUDA_MEMCPY3D`.
#[repr(C)]
#[derive(Default)]
pub(super) struct Volume {
    origin: [usize; 4],
    memory_type: c_uint,
    host: usize,
    device: usize,
    unused: [usize; 2],
    pitch: usize,
    height: usize,
}

impl Volume {
    pub(super) fn host(host: usize, pitch: usize, height: usize) -> Volume {
        Volume { memory_type: 1, host, pitch, height, ..Volume::default() }
    }

    pub(super) fn device(device: usize, pitch: usize, height: usize) -> Volume {
        Volume { memory_type: 2, device, pitch, height, ..Volume::default() }
    }
}

/// `CUDA_MEMCPY3D`.
#[repr(C)]
pub(super) struct VolumeCopy {
    pub(super) from: Volume,
    pub(super) to: Volume,
    /// Bytes in a row, rows in a plane, and planes.
    pub(super) extents: [usize; 3],
}

const _: () = assert!(size_of::<VolumeCopy>() == 200);

/// Declares each function once. A result is what the function stores through a first parameter that is not shown.
macro_rules! functions {
    ($($name:ident = $symbol:literal ($($argument:ident: $type:ty),*) $(-> $output:ty)?;)*) => {
        pub(super) struct Driver {
            $($name: unsafe extern "C" fn($(&mut $output,)? $($type),*) -> c_int,)*
        }

        #[expect(clippy::too_many_arguments, reason = "they are the driver's")]
        impl Driver {
            fn bind(library: *mut c_void) -> std::result::Result<Driver, String> {
                Ok(Driver {$(
                    // SAFETY: `cuda.h` gives the symbol this signature.
                    $name: unsafe {
                        mem::transmute::<*mut c_void, unsafe extern "C" fn($(&mut $output,)? $($type),*) -> c_int>(
                            symbol(library, $symbol)?,
                        )
                    },
                )*})
            }

            $(#[allow(unused_parens, unused_mut, clippy::let_unit_value)]
            pub(super) fn $name(&self, $($argument: $type),*) -> Result<($($output)?)> {
                let mut output = Default::default();
                // SAFETY: the arguments are references, or else handles and addresses as described above.
                match unsafe { (self.$name)($(&mut output as &mut $output,)? $($argument),*) } {
                    0 => Ok(output),
                    code => Err(Failure { function: $symbol, code }),
                }
            })*
        }
    };
}

functions! {
    init = c"cuInit"(flags: c_uint);
    version = c"cuDriverGetVersion"() -> c_int;
    error_text = c"cuGetErrorString"(code: c_int, text: &mut *const c_char);
    device_count = c"cuDeviceGetCount"() -> c_int;
    device = c"cuDeviceGet"(ordinal: c_int) -> c_int;
    device_name = c"cuDeviceGetName"(name: &mut [u8; 256], len: c_int, device: c_int);
    device_attribute = c"cuDeviceGetAttribute"(attribute: c_int, device: c_int) -> c_int;
    device_memory = c"cuDeviceTotalMem_v2"(device: c_int) -> usize;
    retain_context = c"cuDevicePrimaryCtxRetain"(device: c_int) -> usize;
    set_context = c"cuCtxSetCurrent"(context: usize);
    limit = c"cuCtxGetLimit"(limit: c_int) -> usize;
    set_limit = c"cuCtxSetLimit"(limit: c_int, value: usize);
    finish_context = c"cuCtxSynchronize"();

    free_memory = c"cuMemGetInfo_v2"(total: &mut usize) -> usize;
    allocate = c"cuMemAlloc_v2"(len: usize) -> usize;
    free = c"cuMemFree_v2"(address: usize);
    allocate_pinned = c"cuMemHostAlloc"(len: usize, flags: c_uint) -> usize;
    free_pinned = c"cuMemFreeHost"(address: usize);
    pinned_on_device = c"cuMemHostGetDevicePointer_v2"(address: usize, flags: c_uint) -> usize;
    fill = c"cuMemsetD8Async"(to: usize, byte: u8, len: usize, stream: usize);
    upload = c"cuMemcpyHtoDAsync_v2"(to: usize, from: usize, len: usize, stream: usize);
    download = c"cuMemcpyDtoHAsync_v2"(to: usize, from: usize, len: usize, stream: usize);
    copy = c"cuMemcpyDtoDAsync_v2"(to: usize, from: usize, len: usize, stream: usize);
    copy_volume = c"cuMemcpy3DAsync_v2"(copy: &VolumeCopy, stream: usize);

    create_stream = c"cuStreamCreate"(flags: c_uint) -> usize;
    finish_stream = c"cuStreamSynchronize"(stream: usize);
    query_stream = c"cuStreamQuery"(stream: usize);
    wait_for_event = c"cuStreamWaitEvent"(stream: usize, event: usize, flags: c_uint);
    create_event = c"cuEventCreate"(flags: c_uint) -> usize;
    record_event = c"cuEventRecord"(event: usize, stream: usize);
    finish_event = c"cuEventSynchronize"(event: usize);
    query_event = c"cuEventQuery"(event: usize);

    load_module = c"cuModuleLoadDataEx"(image: usize, count: c_uint, options: &[c_int; 2], values: &mut [usize; 2]) -> usize;
    function = c"cuModuleGetFunction"(module: usize, name: *const c_char) -> usize;
    global = c"cuModuleGetGlobal_v2"(len: &mut usize, module: usize, name: *const c_char) -> usize;
    function_attribute = c"cuFuncGetAttribute"(attribute: c_int, function: usize) -> c_int;
    set_function_attribute = c"cuFuncSetAttribute"(function: usize, attribute: c_int, value: c_int);
    launch = c"cuLaunchKernel"(
        function: usize, gangs: c_uint, gangs_y: c_uint, gangs_z: c_uint, lanes: c_uint, lanes_y: c_uint, lanes_z: c_uint,
        shared_bytes: c_uint, stream: usize, parameters: usize, extra: &[usize; 5]
    );
}

unsafe extern "C" {
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    safe fn dlerror() -> *const c_char;
}

fn symbol(library: *mut c_void, name: &CStr) -> std::result::Result<*mut c_void, String> {
    // SAFETY: the library is open, or null for the whole process.
    let address = unsafe { dlsym(library, name.as_ptr()) };
    if address.is_null() { Err(text_at(dlerror())) } else { Ok(address) }
}

fn text_at(text: *const c_char) -> String {
    // SAFETY: the loader and the driver give null, or a string that lasts until their next call.
    if text.is_null() { "no reason is known".into() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy().into() }
}

impl Driver {
    pub(super) fn load() -> std::result::Result<Driver, String> {
        const RESOLVE_NOW: c_int = 2;
        // To name `dlopen` would make the linker warn about every static program, whatever its mode.
        let open = symbol(ptr::null_mut(), c"dlopen")?;
        // SAFETY: that is the signature of `dlopen`, and the driver is made to be loaded like this.
        let library = unsafe {
            mem::transmute::<*mut c_void, unsafe extern "C" fn(*const c_char, c_int) -> *mut c_void>(open)(
                LIBRARY.as_ptr(),
                RESOLVE_NOW,
            )
        };
        if library.is_null() { Err(text_at(dlerror())) } else { Driver::bind(library) }
    }

    /// The driver's words for an error.
    pub(super) fn reason(&self, code: c_int) -> String {
        let mut text = ptr::null();
        let text = self.error_text(code, &mut text).map_or(ptr::null(), |()| text);
        format!("{} (CUDA error {code})", text_at(text))
    }

    pub(super) fn explain(&self, Failure { function, code }: Failure) -> impl fmt::Display {
        format!("{} failed: {}", function.to_string_lossy(), self.reason(code))
    }
}

/// The result of a call for which the error `code` is an answer.
pub(super) fn unless<T>(code: c_int, result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(failure) if failure.code == code => Ok(None),
        _ => result.map(Some),
    }
}
