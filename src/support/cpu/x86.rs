//! AVX2 and AVX-512.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{Isa, Kernel};

macro_rules! instruction_set {
    ($name:ident: $($feature:tt),+) => {
        #[derive(Clone, Copy)]
        pub struct $name(());

        impl $name {
            #[cfg(test)]
            const FEATURES: &[&str] = &[$($feature),+];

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
instruction_set!(Avx512: "avx2", "avx512bw", "avx512vl", "avx512dq", "avx512vbmi", "avx512vpopcntdq", "bmi1", "bmi2", "lzcnt", "popcnt");

impl Isa for Avx2 {
    #[inline(always)]
    fn interleave(self, even: [u8; 32], odd: [u8; 32]) -> [u8; 64] {
        // SAFETY: `self` proves AVX2, and any bytes are a valid vector of their size.
        unsafe {
            let (even, odd) =
                (transmute::<[u8; 32], __m256i>(even), transmute::<[u8; 32], __m256i>(odd));
            let (low, high) = (_mm256_unpacklo_epi8(even, odd), _mm256_unpackhi_epi8(even, odd));
            transmute([
                _mm256_permute2x128_si256::<0x20>(low, high),
                _mm256_permute2x128_si256::<0x31>(low, high),
            ])
        }
    }

    #[inline(always)]
    fn spread(self, bits: u64, bytes: &mut [u8; 64]) {
        const EACH: i64 = 0x0101_0101_0101_0101;
        for (half, first) in bytes.as_chunks_mut::<32>().0.iter_mut().zip([0, 4]) {
            let byte = |number: i64| (first + number) * EACH;
            // SAFETY: `self` proves AVX2, and the unaligned store fills the 32 bytes of `half`.
            unsafe {
                let sources = _mm256_setr_epi64x(byte(0), byte(1), byte(2), byte(3));
                let copies = _mm256_shuffle_epi8(_mm256_set1_epi64x(bits as i64), sources);
                let own_bit =
                    _mm256_and_si256(copies, _mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64));
                _mm256_storeu_si256(
                    half.as_mut_ptr().cast(),
                    _mm256_min_epu8(own_bit, _mm256_set1_epi8(1)),
                );
            }
        }
    }

    #[inline(always)]
    fn look_up<const N: usize>(self, table: &[u8; N], indices: &[u8; 64]) -> [u8; 64] {
        // SAFETY: `self` proves AVX2, and any bytes are a valid vector of their size.
        unsafe {
            let mut halves = transmute::<[u8; 64], [__m256i; 2]>(*indices);
            for half in &mut halves {
                let mut found = _mm256_setzero_si256();
                for (first, &part) in (0..).step_by(16).zip(table.as_chunks::<16>().0) {
                    let part = _mm256_broadcastsi128_si256(transmute::<[u8; 16], __m128i>(part));
                    // An index outside this part gets its top bit, for which a shuffle gives zero.
                    let within = _mm256_xor_si256(*half, _mm256_set1_epi8(first));
                    let within = _mm256_adds_epu8(within, _mm256_set1_epi8(0x70));
                    found = _mm256_or_si256(found, _mm256_shuffle_epi8(part, within));
                }
                *half = found;
            }
            transmute(halves)
        }
    }

    #[inline(always)]
    fn join(self, low: [u8; 16], high: [u8; 16]) -> [u8; 32] {
        // SAFETY: `self` proves AVX2, and any bytes are a valid vector of their size.
        unsafe {
            let [low, high] = transmute::<[[u8; 16]; 2], [__m128i; 2]>([low, high]);
            transmute(_mm256_set_m128i(high, low))
        }
    }

    #[inline(always)]
    fn zip_halves(self, even: [u8; 32], odd: [u8; 32]) -> [[u8; 32]; 2] {
        // SAFETY: `self` proves AVX2, and any bytes are a valid vector of their size.
        unsafe {
            let [even, odd] = transmute::<[[u8; 32]; 2], [__m256i; 2]>([even, odd]);
            transmute([_mm256_unpacklo_epi8(even, odd), _mm256_unpackhi_epi8(even, odd)])
        }
    }

    #[inline(always)]
    fn multiply_pairs(self, one: [i16; 16], other: [i16; 16]) -> [i32; 8] {
        // SAFETY: `self` proves AVX2, and any bytes are a valid vector of their size.
        unsafe {
            let [one, other] = transmute::<[[i16; 16]; 2], [__m256i; 2]>([one, other]);
            transmute(_mm256_madd_epi16(one, other))
        }
    }

    #[inline(always)]
    fn add_bytes(self, sums: [i16; 16], bytes: [i8; 16]) -> [i16; 16] {
        // SAFETY: `self` proves AVX2, and any bytes are a valid vector of their size.
        unsafe {
            let words = _mm256_cvtepi8_epi16(transmute::<[i8; 16], __m128i>(bytes));
            transmute(_mm256_add_epi16(transmute::<[i16; 16], __m256i>(sums), words))
        }
    }

    #[inline(always)]
    fn totals(self, parts: [[i32; 8]; 4]) -> [i32; 4] {
        // SAFETY: `self` proves AVX2, and any bytes are a valid vector of their size.
        unsafe {
            let [a, b, c, d] = transmute::<[[i32; 8]; 4], [__m256i; 4]>(parts);
            let halves = _mm256_hadd_epi32(_mm256_hadd_epi32(a, b), _mm256_hadd_epi32(c, d));
            let [low, high] = transmute::<__m256i, [__m128i; 2]>(halves);
            transmute(_mm_add_epi32(low, high))
        }
    }

    #[inline(always)]
    fn scaled(self, bytes: [u8; 8], factors: [f32; 8]) -> [f32; 8] {
        // SAFETY: `self` proves AVX2, and any eight floats are a valid vector.
        unsafe {
            let words = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(i64::from_le_bytes(bytes)));
            let factors = transmute::<[f32; 8], __m256>(factors);
            transmute(_mm256_mul_ps(_mm256_cvtepi32_ps(words), factors))
        }
    }

    #[inline(always)]
    fn bytes_of(self, words: &[u32; 64]) -> [[u8; 64]; 4] {
        // SAFETY: `self` proves AVX2, and any bytes are a valid vector of their size.
        unsafe {
            let (low, high) = (0x0d09_0501_0c08_0400, 0x0f0b_0703_0e0a_0602);
            let by_byte = _mm256_setr_epi64x(low, high, low, high);
            let in_order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
            let mut planes = [[_mm256_setzero_si256(); 2]; 4];
            for (half, mut four) in
                transmute::<[u32; 64], [[__m256i; 4]; 2]>(*words).into_iter().enumerate()
            {
                for eight in &mut four {
                    *eight = _mm256_shuffle_epi8(*eight, by_byte);
                }
                let [a, b, c, d] = four;
                let low = (_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d));
                let high = (_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d));
                planes[0][half] = _mm256_unpacklo_epi64(low.0, low.1);
                planes[1][half] = _mm256_unpackhi_epi64(low.0, low.1);
                planes[2][half] = _mm256_unpacklo_epi64(high.0, high.1);
                planes[3][half] = _mm256_unpackhi_epi64(high.0, high.1);
            }
            for half in planes.as_flattened_mut() {
                *half = _mm256_permutevar8x32_epi32(*half, in_order);
            }
            transmute(planes)
        }
    }
}

// `Avx512::detect` asks for every feature of `Avx2` too, so the one may make the other.
impl Isa for Avx512 {
    const HAS_LOOK_UP: bool = true;

    #[inline(always)]
    fn interleave(self, even: [u8; 32], odd: [u8; 32]) -> [u8; 64] {
        Avx2(()).interleave(even, odd)
    }

    #[inline(always)]
    fn look_up<const N: usize>(self, table: &[u8; N], indices: &[u8; 64]) -> [u8; 64] {
        let mut padded = [0; 64];
        padded[..N].copy_from_slice(table);
        // SAFETY: `self` proves AVX-512 VBMI, and any 64 bytes are a valid vector.
        unsafe {
            let (table, indices) =
                (transmute::<[u8; 64], __m512i>(padded), transmute::<[u8; 64], __m512i>(*indices));
            transmute(_mm512_permutexvar_epi8(indices, table))
        }
    }

    #[inline(always)]
    fn spread(self, bits: u64, bytes: &mut [u8; 64]) {
        // SAFETY: `self` proves AVX-512BW, and the unaligned store fills the 64 bytes given.
        unsafe { _mm512_storeu_si512(bytes.as_mut_ptr().cast(), _mm512_maskz_set1_epi8(bits, 1)) }
    }

    #[inline(always)]
    fn zip_halves(self, even: [u8; 32], odd: [u8; 32]) -> [[u8; 32]; 2] {
        Avx2(()).zip_halves(even, odd)
    }

    #[inline(always)]
    fn scaled(self, bytes: [u8; 8], factors: [f32; 8]) -> [f32; 8] {
        Avx2(()).scaled(bytes, factors)
    }

    #[inline(always)]
    fn multiply_pairs(self, one: [i16; 16], other: [i16; 16]) -> [i32; 8] {
        Avx2(()).multiply_pairs(one, other)
    }

    #[inline(always)]
    fn add_bytes(self, sums: [i16; 16], bytes: [i8; 16]) -> [i16; 16] {
        Avx2(()).add_bytes(sums, bytes)
    }

    #[inline(always)]
    fn totals(self, parts: [[i32; 8]; 4]) -> [i32; 4] {
        Avx2(()).totals(parts)
    }

    #[inline(always)]
    fn bytes_of(self, words: &[u32; 64]) -> [[u8; 64]; 4] {
        Avx2(()).bytes_of(words)
    }
}

#[test]
fn avx512_is_detected_only_with_all_that_avx2_needs() {
    assert!(Avx2::FEATURES.iter().all(|feature| Avx512::FEATURES.contains(feature)));
}
