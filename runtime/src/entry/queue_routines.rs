//! The API routines for async queues (OpenACC sections 3.2.9 to 3.2.14).

use crate::abi::{ASYNC_SYNC, device_kind};
use crate::directive::Directive;
use crate::queue::{self, Queue};
use crate::selection;
use crate::site::STATEMENT;

/// Acts as a directive on a queue of the current device, or of the one of its kind that has that number.
pub(super) fn on_queue<T>(device: Option<i32>, queue: impl Into<i64>, act: impl FnOnce(&mut Directive) -> T) -> T {
    let mut directive = Directive::begin(STATEMENT.get(), Queue::select(queue));
    let other = device.and_then(|number| selection::resolve(Some(number), device_kind::CURRENT));
    let other = other.map(|number| &selection::devices(device_kind::CURRENT)[number]);
    let perform = |context| {
        if let Some(context) = context {
            directive.aim_at(context);
        }
        let result = act(&mut directive);
        directive.end();
        result
    };
    match other {
        Some(context) if !context.shares_memory() => {
            selection::visit(context, |context| perform(Some(context.ready())))
        }
        _ => perform(None),
    }
}

fn wait(device: Option<i32>, awaited: Option<i32>, waiter: impl Into<i64>) {
    on_queue(device, waiter, |directive| directive.wait(awaited.map(Queue::select)));
}

fn is_idle(device: Option<i32>, queue: Option<i32>) -> bool {
    on_queue(device, ASYNC_SYNC, |directive| directive.is_idle(queue.map(Queue::select)))
}

/// The index of a queue in a list, once that queue is idle.
fn wait_for_any(device: Option<i32>, count: i32, queues: usize) -> Option<i32> {
    let (queues, _) = crate::memory::bytes(queues, 4 * count.max(0) as usize).as_chunks();
    let queues = queues.iter().map(|bytes| i32::from_ne_bytes(*bytes)).zip(0..);
    let mut turns = queues.filter(|(queue, _)| i64::from(*queue) != ASYNC_SYNC).cycle();
    turns.find(|&(queue, _)| is_idle(device, Some(queue))).map(|(_, index)| index)
}

/// Defines a routine, and its twin whose last argument is the number of a device.
macro_rules! with_device_twin {
    ($name:ident, $twin:ident, |$device:ident $(, $argument:ident: $type:ty)*| $(-> $result:ty)? $body:block) => {
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $type),*) $(-> $result)? {
            let $device = None;
            $body
        }

        #[unsafe(no_mangle)]
        extern "C" fn $twin($($argument: $type,)* number: i32) $(-> $result)? {
            let $device = Some(number);
            $body
        }
    };
}

with_device_twin!(acc_wait, acc_wait_device, |device, queue: i32| { wait(device, Some(queue), ASYNC_SYNC) });
with_device_twin!(acc_wait_async, acc_wait_device_async, |device, queue: i32, waiter: i32| {
    wait(device, Some(queue), waiter)
});
with_device_twin!(acc_wait_all, acc_wait_all_device, |device| { wait(device, None, ASYNC_SYNC) });
with_device_twin!(acc_wait_all_async, acc_wait_all_device_async, |device, waiter: i32| { wait(device, None, waiter) });
with_device_twin!(acc_async_test, acc_async_test_device, |device, queue: i32| -> i32 {
    is_idle(device, Some(queue)).into()
});
with_device_twin!(acc_async_test_all, acc_async_test_all_device, |device| -> i32 { is_idle(device, None).into() });
with_device_twin!(acc_wait_any, acc_wait_any_device, |device, count: i32, queues: usize| -> i32 {
    wait_for_any(device, count, queues).unwrap_or(-1)
});
// Fortran counts from one.
with_device_twin!(accolade_wait_any, accolade_wait_any_device, |device, count: i32, queues: usize| -> i32 {
    wait_for_any(device, count, queues).map_or(-1, |index| index + 1)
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
