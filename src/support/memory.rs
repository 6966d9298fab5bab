//! Running out of memory as an error, where `try_reserve` alone cannot give one.
//!
//! A `Box`, a `clone` and `serde` abort the process when they are refused memory. So work that
//! uses them on input of any size asks for the memory first, and gives it back at once.

use std::cell::Cell;
use std::collections::TryReserveError;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, Error as _, SeqAccess, Visitor};

/// Whether `len` values of `size` bytes can be allocated now, with the allocator's own records.
pub(crate) fn ensure(len: usize, size: usize) -> Result<(), TryReserveError> {
    const WORTH_ASKING: usize = 1 << 16;
    let (bytes, mut probe) = (len.saturating_mul(size), Vec::<u8>::new());
    if bytes >= WORTH_ASKING {
        probe.try_reserve_exact(bytes.saturating_add(bytes / 8))?;
        // The compiler would remove an allocation that nothing uses.
        std::hint::black_box(&mut probe);
    }
    Ok(())
}

/// The error of a request that was refused, for code that has kept only the fact.
pub(crate) fn refusal() -> TryReserveError {
    Vec::<u8>::new().try_reserve(usize::MAX).expect_err("no memory is that large")
}

/// For a loop whose items each keep a few small allocations: after every thousandth item or so,
/// checks that the next thousand have room.
pub(crate) fn ensure_margin(items_so_far: usize) -> Result<(), TryReserveError> {
    const ITEMS: usize = 1 << 10;
    if items_so_far % ITEMS == ITEMS - 1 { ensure(ITEMS, 1 << 13) } else { Ok(()) }
}

thread_local! {
    /// `postcard` drops the message of an error, so its cause is kept here.
    static LIST_REFUSED: Cell<bool> = const { Cell::new(false) };
}

/// The result of `read`, or `None` if a [`list`] in it was refused memory.
#[cfg(feature = "python")]
pub(crate) fn unless_refused<T>(read: impl FnOnce() -> T) -> Option<T> {
    LIST_REFUSED.set(false);
    // The flag means something only once `read` has run.
    let result = read();
    (!LIST_REFUSED.get()).then_some(result)
}

/// For `deserialize_with`: reads a list into just the room that it needs, or fails without that.
pub(crate) fn list<'de, D: Deserializer<'de>, T: Deserialize<'de>, List: From<Vec<T>>>(
    deserializer: D,
) -> Result<List, D::Error> {
    deserializer.deserialize_seq(Items(PhantomData)).map(List::from)
}

struct Items<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Items<T> {
    type Value = Vec<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a sequence")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Vec<T>, A::Error> {
        let refused = |error| {
            LIST_REFUSED.set(true);
            A::Error::custom(error)
        };
        let mut items = Vec::new();
        items.try_reserve_exact(sequence.size_hint().unwrap_or(0)).map_err(refused)?;
        while let Some(item) = sequence.next_element()? {
            items.try_reserve(1).map_err(refused)?;
            if std::mem::needs_drop::<T>() {
                ensure_margin(items.len()).map_err(refused)?;
            }
            items.push(item);
        }
        Ok(items)
    }
}
