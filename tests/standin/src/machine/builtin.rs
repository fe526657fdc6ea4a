//! The functions that the driver gives to device code: `malloc`, `free` and `vprintf`.

use std::ffi::CString;

use super::Machine;
use super::access::{Access, Threads};
use crate::error::{Code, Outcome, fault};
use crate::host::{little_endian, store_little_endian};
use crate::memory::Origin;
use crate::ptx::{Builtin, Call, Coherence, Slot, Space};

/// A block of the heap takes a multiple of this.
const GRANULE: usize = 16;
/// Further conversions are printed as they stand.
const MOST_ARGUMENTS: u64 = 32;

enum Value {
    Integer(u64),
    Real(f64),
    Text(CString),
}

impl Machine<'_> {
    /// Makes one thread's call, whose parameters are in the frame at that local address.
    pub(super) fn builtin(
        &mut self,
        threads: &mut Threads,
        lane: usize,
        builtin: Builtin,
        frame: usize,
        call: &Call,
    ) -> Outcome {
        let argument = |index: usize| match call.arguments.get(index) {
            Some(&Slot { offset, len: 8 }) => Ok(little_endian(&threads.stacks[lane].bytes[frame + offset..][..8])),
            _ => fault(Code::IllegalInstruction, "a function of the driver is declared with the wrong parameters"),
        };
        let result = match builtin {
            Builtin::Malloc => self.malloc(argument(0)? as usize),
            Builtin::Free => self.free(argument(0)?).map(|()| 0)?,
            Builtin::Printf => {
                let (format, arguments) = (argument(0)?, argument(1)?);
                self.printf(threads, lane, format, arguments)?
            }
        };
        if let Some(&Slot { offset, len: len @ (4 | 8) }) = call.results.first() {
            store_little_endian(&mut threads.stacks[lane].bytes[frame + offset..][..len], result);
        }
        Ok(())
    }

    fn malloc(&mut self, len: usize) -> u64 {
        let resources = &mut *self.resources;
        let used = len.checked_next_multiple_of(GRANULE).and_then(|len| len.checked_add(resources.heap_used));
        let Some(used) = used.filter(|&used| used <= resources.heap_limit) else { return 0 };
        self.memory.allocate(resources.device, Origin::Heap, len).inspect(|_| resources.heap_used = used).unwrap_or(0)
    }

    fn free(&mut self, address: u64) -> Outcome {
        match self.memory.free(address, Origin::Heap) {
            Some((_, len)) => self.resources.heap_used -= len.next_multiple_of(GRANULE),
            None if address == 0 => {}
            None => {
                return fault(
                    Code::IllegalAddress,
                    format_args!("`free` is given {address:#x}, which `malloc` did not give"),
                );
            }
        }
        Ok(())
    }

    fn read(&mut self, threads: &mut Threads, lane: usize, address: u64, len: usize) -> Outcome<u64> {
        let access = Access { lane, space: Space::Generic, address, len, is_write: false, coherence: Coherence::Weak };
        self.reach(threads, access).map(|bytes| little_endian(bytes))
    }

    fn string(&mut self, threads: &mut Threads, lane: usize, address: u64) -> Outcome<Vec<u8>> {
        let bytes = (address..).map(|address| self.read(threads, lane, address, 1).map(|byte| byte as u8));
        bytes.take_while(|byte| !matches!(byte, Ok(0))).collect()
    }

    /// Gives the number of arguments, which lie side by side, each at its own alignment.
    ///
    /// CUDA does not take a width or a precision from an argument, and reads a string up to its NUL whatever the precision.
    fn printf(&mut self, threads: &mut Threads, lane: usize, format: u64, mut next: u64) -> Outcome<u64> {
        let (format, mut text, mut count) = (self.string(threads, lane, format)?, Vec::new(), 0);
        let mut rest = &format[..];
        while let Some(start) = rest.iter().position(|&byte| byte == b'%').filter(|_| count < MOST_ARGUMENTS) {
            let options = rest[start + 1..].iter().take_while(|byte| b"#+- .0123456789hl".contains(byte)).count();
            let (conversion, after) = rest[start..].split_at((options + 2).min(rest.len() - start));
            text.extend(&rest[..start]);
            rest = after;
            let (kind, is_long) = (conversion[conversion.len() - 1], conversion.contains(&b'l'));
            let len = match kind {
                b'%' if conversion == b"%%" => {
                    text.push(b'%');
                    continue;
                }
                b'd' | b'i' | b'o' | b'u' | b'x' | b'X' if is_long => 8,
                b'c' | b'd' | b'i' | b'o' | b'u' | b'x' | b'X' if !is_long => 4,
                b'a' | b'A' | b'e' | b'E' | b'f' | b'g' | b'G' => 8,
                b'p' | b's' if !is_long => 8,
                _ => {
                    return fault(
                        Code::LaunchFailed,
                        format_args!("`vprintf` does not know `{}`", conversion.escape_ascii()),
                    );
                }
            };
            let address = next.next_multiple_of(len as u64);
            let bits = self.read(threads, lane, address, len)?;
            (next, count) = (address + len as u64, count + 1);
            let value = match kind.to_ascii_lowercase() {
                b's' if bits == 0 => Value::Text(c"(null)".into()),
                b's' => Value::Text(CString::new(self.string(threads, lane, bits)?).unwrap_or_default()),
                b'a' | b'e' | b'f' | b'g' => Value::Real(f64::from_bits(bits)),
                _ => Value::Integer(bits),
            };
            text.extend(formatted(&CString::new(conversion).unwrap_or_default(), &value));
        }
        self.resources.output.extend(text.iter().chain(rest));
        Ok(count)
    }
}

/// The host's library does the formatting, as it does for a GPU.
fn formatted(conversion: &CString, value: &Value) -> Vec<u8> {
    let print = |buffer: &mut [u8]| {
        let (start, room, format) = (buffer.as_mut_ptr().cast(), buffer.len(), conversion.as_ptr());
        // SAFETY: the format is one conversion, which takes one argument of the class that `printf` chose for it.
        let len = unsafe {
            match value {
                Value::Integer(value) => libc::snprintf(start, room, format, *value),
                Value::Real(value) => libc::snprintf(start, room, format, *value),
                Value::Text(value) => libc::snprintf(start, room, format, value.as_ptr()),
            }
        };
        usize::try_from(len).unwrap_or(0)
    };
    let mut buffer = vec![0; print(&mut []) + 1];
    print(&mut buffer);
    buffer.pop();
    buffer
}
