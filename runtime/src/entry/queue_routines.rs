//! The API routines for async queues (OpenACC sections 3.2.9 to 3.2.14). Queued work has always run already.

use crate::abi::ASYNC_SYNC;
use crate::queue::{self, Queue};
use crate::sanitize;

fn wait(awaited: Option<i32>, waiter: impl Into<i64>) {
    sanitize::with(|sanitizer| sanitizer.order.wait(Queue::select(waiter), awaited.map(Queue::select)));
}

/// Defines a routine, and its twin whose last argument is the number of the only device.
macro_rules! with_device_twin {
    ($name:ident, $twin:ident, ($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block) => {
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $type),*) $(-> $result)? $body

        #[unsafe(no_mangle)]
        extern "C" fn $twin($($argument: $type,)* _device: i32) $(-> $result)? {
            $name($($argument),*)
        }
    };
}

with_device_twin!(acc_wait, acc_wait_device, (queue: i32) { wait(Some(queue), ASYNC_SYNC) });
with_device_twin!(acc_wait_async, acc_wait_device_async, (queue: i32, waiter: i32) { wait(Some(queue), waiter) });
with_device_twin!(acc_wait_all, acc_wait_all_device, () { wait(None, ASYNC_SYNC) });
with_device_twin!(acc_wait_all_async, acc_wait_all_device_async, (waiter: i32) { wait(None, waiter) });

// A program that has seen the work finished may rely on it, as after a wait.
with_device_twin!(acc_async_test, acc_async_test_device, (queue: i32) -> i32 {
    acc_wait(queue);
    1
});
with_device_twin!(acc_async_test_all, acc_async_test_all_device, () -> i32 {
    acc_wait_all();
    1
});

with_device_twin!(acc_wait_any, acc_wait_any_device, (count: i32, queues: usize) -> i32 {
    let (queues, _) = crate::memory::bytes(queues, 4 * count.max(0) as usize).as_chunks();
    let mut queues = queues.iter().map(|bytes| i32::from_ne_bytes(*bytes)).zip(0..);
    let Some((queue, index)) = queues.find(|(queue, _)| i64::from(*queue) != ASYNC_SYNC) else { return -1 };
    acc_wait(queue);
    index
});

// Fortran counts from one.
with_device_twin!(accolade_wait_any, accolade_wait_any_device, (count: i32, queues: usize) -> i32 {
    let index = acc_wait_any(count, queues);
    if index < 0 { index } else { index + 1 }
});

#[unsafe(no_mangle)]
extern "C" fn acc_async_wait(queue: i32) {
    acc_wait(queue);
}

#[unsafe(no_mangle)]
extern "C" fn acc_async_wait_all() {
    acc_wait_all();
}

#[unsafe(no_mangle)]
extern "C" fn acc_get_default_async() -> i32 {
    queue::default() as i32
}

#[unsafe(no_mangle)]
extern "C" fn acc_set_default_async(queue: i32) {
    queue::set_default(queue.into());
}
