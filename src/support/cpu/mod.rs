//! Runs hot loops with the best vector instructions that this processor has.
//!
//! A [`Kernel`] is compiled once for each instruction set. That reaches only code inlined into
//! it, which is why the engine's small functions are `#[inline(always)]`.

#[cfg(target_arch = "x86_64")]
mod x86;

/// An instruction set. A value exists only where the processor supports it.
pub(crate) trait Isa: Copy {
    /// Whether [`Self::look_up`] is a single instruction.
    const HAS_LOOK_UP: bool = false;

    /// The entry of `table` at each of `indices`, which are below `N`. That is 16 or 64.
    #[inline(always)]
    fn look_up<const N: usize>(self, table: &[u8; N], indices: &[u8; 64]) -> [u8; 64] {
        indices.map(|index| table[usize::from(index) % N])
    }

    /// Writes bit `i` of `bits` to `bytes[i]`, as 0 or 1.
    fn spread(self, bits: u64, bytes: &mut [u8; 64]);

    /// `even[0], odd[0], even[1], odd[1]` and so on.
    #[inline(always)]
    fn interleave(self, even: [u8; 32], odd: [u8; 32]) -> [u8; 64] {
        std::array::from_fn(|i| if i % 2 == 0 { even[i / 2] } else { odd[i / 2] })
    }

    /// `low`, then `high`.
    #[inline(always)]
    fn join(self, low: [u8; 16], high: [u8; 16]) -> [u8; 32] {
        *[low, high].as_flattened().first_chunk().expect("32 bytes")
    }

    /// Interleaves the first eight bytes of each half of `even` and `odd`, and the last eight.
    #[inline(always)]
    fn zip_halves(self, even: [u8; 32], odd: [u8; 32]) -> [[u8; 32]; 2] {
        [0, 8].map(|first| {
            std::array::from_fn(|i| [&even, &odd][i % 2][i / 16 * 16 + first + i % 16 / 2])
        })
    }

    /// Multiplies lane by lane, and adds each two neighbouring products, wrapping.
    #[inline(always)]
    fn multiply_pairs(self, one: [i16; 16], other: [i16; 16]) -> [i32; 8] {
        let product = |i: usize| i32::from(one[i]) * i32::from(other[i]);
        std::array::from_fn(|pair| product(2 * pair).wrapping_add(product(2 * pair + 1)))
    }

    /// Adds each byte to its sum, wrapping.
    #[inline(always)]
    fn add_bytes(self, sums: [i16; 16], bytes: [i8; 16]) -> [i16; 16] {
        std::array::from_fn(|i| sums[i].wrapping_add(bytes[i].into()))
    }

    /// The sum of each of `parts`, wrapping.
    #[inline(always)]
    fn totals(self, parts: [[i32; 8]; 4]) -> [i32; 4] {
        parts.map(|part| part.into_iter().fold(0, i32::wrapping_add))
    }

    /// Each byte times its factor.
    #[inline(always)]
    fn scaled(self, bytes: [u8; 8], factors: [f32; 8]) -> [f32; 8] {
        std::array::from_fn(|i| f32::from(bytes[i]) * factors[i])
    }

    /// The lowest byte of each word, then the next, and so on.
    #[inline(always)]
    fn bytes_of(self, words: &[u32; 64]) -> [[u8; 64]; 4] {
        [0, 8, 16, 24].map(|shift| words.map(|word| (word >> shift) as u8))
    }
}

/// Work to compile for each instruction set.
pub(crate) trait Kernel {
    type Output;

    /// Implementations must be `#[inline(always)]`.
    fn run(self, isa: impl Isa) -> Self::Output;
}

#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl Isa for Portable {
    #[inline(always)]
    fn spread(self, bits: u64, bytes: &mut [u8; 64]) {
        static SPREAD: [[u8; 8]; 256] = {
            let mut table = [[0; 8]; 256];
            let mut entry = 0;
            while entry < 256 * 8 {
                table[entry / 8][entry % 8] = ((entry / 8) >> (entry % 8)) as u8 & 1;
                entry += 1;
            }
            table
        };
        for (eight, byte) in bytes.as_chunks_mut().0.iter_mut().zip(bits.to_le_bytes()) {
            *eight = SPREAD[usize::from(byte)];
        }
    }
}

/// Runs `kernel` as compiled for the best instruction set available.
#[inline]
pub(crate) fn dispatch<K: Kernel>(kernel: K) -> K::Output {
    #[cfg(target_arch = "x86_64")]
    if let Some(isa) = x86::Avx512::detect() {
        return isa.run(kernel);
    } else if let Some(isa) = x86::Avx2::detect() {
        return isa.run(kernel);
    }
    kernel.run(Portable)
}

/// Runs scalar work with the fast bit instructions that come with AVX2, where there are any.
/// The closure must be marked `#[inline(always)]`.
#[inline]
pub(crate) fn accelerated<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if let Some(isa) = x86::Avx2::detect() {
        struct Closure<F>(F);

        impl<R, F: FnOnce() -> R> Kernel for Closure<F> {
            type Output = R;

            #[inline(always)]
            fn run(self, _: impl Isa) -> R {
                self.0()
            }
        }

        return isa.run(Closure(work));
    }
    work()
}

/// Asks for the value at `address` to be brought into the cache, where the processor has a way
/// to ask. Any address is harmless.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of::<T>()).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast::<i8>().wrapping_add(offset)) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Takes the paths that AVX-512 takes, in portable code, so that any processor can test them.
#[cfg(test)]
#[derive(Clone, Copy)]
struct PortableLookUp;

#[cfg(test)]
impl Isa for PortableLookUp {
    const HAS_LOOK_UP: bool = true;

    fn spread(self, bits: u64, bytes: &mut [u8; 64]) {
        Portable.spread(bits, bytes);
    }
}

/// The outputs of a kernel under every instruction set available, the portable one first.
#[cfg(test)]
pub(crate) fn under_each<K: Kernel>(kernel: impl Fn() -> K) -> Vec<K::Output> {
    let outputs = [kernel().run(Portable), kernel().run(PortableLookUp)].into_iter();
    #[cfg(target_arch = "x86_64")]
    let outputs = outputs
        .chain(x86::Avx2::detect().map(|isa| isa.run(kernel())))
        .chain(x86::Avx512::detect().map(|isa| isa.run(kernel())));
    outputs.collect()
}
