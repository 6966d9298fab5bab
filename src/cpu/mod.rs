//! Runs hot loops with the best vector instructions that this processor has.
//!
//! A [`Kernel`] is compiled once for each instruction set. That reaches only code inlined into
//! it, which is why the engine's small functions are `#[inline(always)]`.

/// An instruction set. A value exists only where the processor supports it.
pub(crate) trait Isa: Copy {
    /// Whether [`Self::look_up`] is a single instruction.
    const HAS_LOOK_UP: bool = false;

    /// The entry of `table` at each of `indices`, modulo 64.
    #[inline(always)]
    fn look_up(self, table: &[u8; 64], indices: &[u8; 64]) -> [u8; 64] {
        indices.map(|index| table[usize::from(index % 64)])
    }

    /// Writes bit `i` of `bits` to `bytes[i]`, as 0 or 1.
    fn spread(self, bits: u64, bytes: &mut [u8; 64]);

    /// `even[0], odd[0], even[1], odd[1]` and so on.
    #[inline(always)]
    fn interleave(self, even: [u8; 32], odd: [u8; 32]) -> [u8; 64] {
        std::array::from_fn(|i| if i % 2 == 0 { even[i / 2] } else { odd[i / 2] })
    }

    /// Sets `out[i]` to `(words[i / 8] & masks[i]) * scales[i]`. No mask has the top bit.
    #[inline(always)]
    fn unpack(self, words: [u32; 4], masks: &[u32; 32], scales: &[f32; 32], out: &mut [f32; 32]) {
        *out = std::array::from_fn(|i| (words[i / 8] & masks[i]) as i32 as f32 * scales[i]);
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

/// The outputs of a kernel under every instruction set available, the portable one first.
#[cfg(test)]
pub(crate) fn under_each<K: Kernel>(kernel: impl Fn() -> K) -> Vec<K::Output> {
    let outputs = std::iter::once(kernel().run(Portable));
    #[cfg(target_arch = "x86_64")]
    let outputs = outputs
        .chain(x86::Avx2::detect().map(|isa| isa.run(kernel())))
        .chain(x86::Avx512::detect().map(|isa| isa.run(kernel())));
    outputs.collect()
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::{Isa, Kernel};

    macro_rules! instruction_set {
        ($name:ident: $($feature:tt),+) => {
            #[derive(Clone, Copy)]
            pub struct $name(());

            impl $name {
                #[inline]
                pub fn detect() -> Option<Self> {
                    ($(is_x86_feature_detected!($feature))&+).then_some(Self(()))
                }

                #[inline]
                pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
                    $(#[target_feature(enable = $feature)])+
                    fn compiled<K: Kernel>(isa: $name, kernel: K) -> K::Output {
                        kernel.run(isa)
                    }
                    // SAFETY: `detect` alone makes `self`, and it found these features.
                    unsafe { compiled(self, kernel) }
                }
            }
        };
    }

    instruction_set!(Avx2: "avx2", "bmi1", "bmi2", "lzcnt", "popcnt");
    instruction_set!(Avx512: "avx512bw", "avx512vl", "avx512dq", "avx512vbmi", "avx512vpopcntdq", "bmi1", "bmi2", "lzcnt", "popcnt");

    impl Isa for Avx2 {
        #[inline(always)]
        fn interleave(self, even: [u8; 32], odd: [u8; 32]) -> [u8; 64] {
            // SAFETY: `self` proves AVX2, and any bytes are a valid vector of their size.
            unsafe {
                let (even, odd) =
                    (transmute::<[u8; 32], __m256i>(even), transmute::<[u8; 32], __m256i>(odd));
                let (low, high) =
                    (_mm256_unpacklo_epi8(even, odd), _mm256_unpackhi_epi8(even, odd));
                transmute([
                    _mm256_permute2x128_si256::<0x20>(low, high),
                    _mm256_permute2x128_si256::<0x31>(low, high),
                ])
            }
        }

        #[inline(always)]
        fn spread(self, bits: u64, bytes: &mut [u8; 64]) {
            const EACH: i64 = 0x0101_0101_0101_0101;
            for (half, shift) in bytes.as_chunks_mut::<32>().0.iter_mut().zip([0, 32]) {
                // SAFETY: `self` proves AVX2, and the unaligned store fills the 32 bytes of `half`.
                unsafe {
                    let word = _mm256_set1_epi32((bits >> shift) as i32);
                    let copies =
                        _mm256_shuffle_epi8(word, _mm256_setr_epi64x(0, EACH, 2 * EACH, 3 * EACH));
                    let own_bit = _mm256_and_si256(
                        copies,
                        _mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64),
                    );
                    _mm256_storeu_si256(
                        half.as_mut_ptr().cast(),
                        _mm256_min_epu8(own_bit, _mm256_set1_epi8(1)),
                    );
                }
            }
        }

        #[inline(always)]
        fn unpack(
            self,
            words: [u32; 4],
            masks: &[u32; 32],
            scales: &[f32; 32],
            out: &mut [f32; 32],
        ) {
            for (word, at) in words.into_iter().zip([0, 8, 16, 24]) {
                // SAFETY: `self` proves AVX2, and eight values from `at` lie within each array.
                unsafe {
                    let fields = _mm256_and_si256(
                        _mm256_set1_epi32(word as i32),
                        _mm256_loadu_si256(masks[at..].as_ptr().cast()),
                    );
                    let floats = _mm256_mul_ps(
                        _mm256_cvtepi32_ps(fields),
                        _mm256_loadu_ps(scales[at..].as_ptr()),
                    );
                    _mm256_storeu_ps(out[at..].as_mut_ptr(), floats);
                }
            }
        }
    }

    // AVX-512 includes AVX2, so an `Avx512` may make an `Avx2`.
    impl Isa for Avx512 {
        const HAS_LOOK_UP: bool = true;

        #[inline(always)]
        fn interleave(self, even: [u8; 32], odd: [u8; 32]) -> [u8; 64] {
            Avx2(()).interleave(even, odd)
        }

        #[inline(always)]
        fn look_up(self, table: &[u8; 64], indices: &[u8; 64]) -> [u8; 64] {
            // SAFETY: `self` proves AVX-512 VBMI, and any 64 bytes are a valid vector.
            unsafe {
                let (table, indices) = (
                    transmute::<[u8; 64], __m512i>(*table),
                    transmute::<[u8; 64], __m512i>(*indices),
                );
                transmute(_mm512_permutexvar_epi8(indices, table))
            }
        }

        #[inline(always)]
        fn spread(self, bits: u64, bytes: &mut [u8; 64]) {
            // SAFETY: `self` proves AVX-512BW, and the unaligned store fills the 64 bytes given.
            unsafe {
                _mm512_storeu_si512(bytes.as_mut_ptr().cast(), _mm512_maskz_set1_epi8(bits, 1))
            }
        }

        #[inline(always)]
        fn unpack(
            self,
            words: [u32; 4],
            masks: &[u32; 32],
            scales: &[f32; 32],
            out: &mut [f32; 32],
        ) {
            Avx2(()).unpack(words, masks, scales, out);
        }
    }
}
