//! The envelope of every stored value.
//!
//! The layout is a four-byte tag, a version byte, the value in `postcard`'s stable encoding, and
//! a little-endian CRC-32 of all that.

use crc::{CRC_32_ISO_HDLC, Crc, Table};
use serde::Serialize;
use serde::de::DeserializeOwned;

static CHECKSUM: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&CRC_32_ISO_HDLC);

/// The bytes of the tag and the version.
const HEADER: usize = 5;

/// One kind of stored value.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// What the value is called in messages.
    pub name: &'static str,
    /// The first four bytes.
    pub tag: [u8; 4],
    /// The version that this release writes.
    pub version: u8,
}

/// Why bytes could not be read back.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Unreadable {
    #[error("these bytes are not a stored {0}")]
    OtherKind(&'static str),
    #[error("the stored {0} is truncated or damaged")]
    Damaged(&'static str),
    #[error(
        "the stored {name} has format version {found}, but this release reads version {known}; upgrade freecell"
    )]
    Newer { name: &'static str, found: u8, known: u8 },
}

/// A value that is yet to be written. It may fill most of the memory, so the caller finds the room
/// for its bytes.
pub struct Unwritten<T>(pub(crate) Format, pub(crate) T);

impl<T: Serialize> Unwritten<T> {
    /// The number of bytes.
    pub fn size(&self) -> usize {
        let body = postcard::serialize_with_flavor(&self.1, postcard::ser_flavors::Size::default());
        HEADER + body.expect("stored types have known lengths") + size_of::<u32>()
    }

    /// Fills `out` with the bytes.
    ///
    /// # Panics
    /// If it is shorter than [`Self::size`].
    pub fn write_into(&self, out: &mut [u8]) {
        let Self(Format { tag: [a, b, c, d], version, .. }, ref value) = *self;
        let (checked, sum) = out.split_last_chunk_mut().expect("room for the checksum");
        checked[..HEADER].copy_from_slice(&[a, b, c, d, version]);
        postcard::to_slice(value, &mut checked[HEADER..]).expect("room for the value");
        *sum = CHECKSUM.checksum(checked).to_le_bytes();
    }
}

impl Format {
    /// The bytes of `value`.
    pub fn write(self, value: &impl Serialize) -> Vec<u8> {
        let unwritten = Unwritten(self, value);
        let mut bytes = vec![0; unwritten.size()];
        unwritten.write_into(&mut bytes);
        bytes
    }

    /// The version of `bytes` and their body, if they are whole, of this kind and not too new.
    pub(crate) fn open(self, bytes: &[u8]) -> Result<(u8, &[u8]), Unreadable> {
        if !bytes.iter().zip(self.tag).all(|(&found, expected)| found == expected) {
            return Err(Unreadable::OtherKind(self.name));
        }
        match bytes.split_last_chunk() {
            Some((checked @ [_, _, _, _, version, body @ ..], &sum))
                if CHECKSUM.checksum(checked) == u32::from_le_bytes(sum) =>
            {
                let newer =
                    Unreadable::Newer { name: self.name, found: *version, known: self.version };
                if *version > self.version { Err(newer) } else { Ok((*version, body)) }
            }
            _ => Err(Unreadable::Damaged(self.name)),
        }
    }

    pub(crate) fn parse<T: DeserializeOwned>(self, mut body: &[u8]) -> Result<T, Unreadable> {
        self.take(&mut body)
    }

    /// Reads one value off the front of `body`.
    pub(crate) fn take<T: DeserializeOwned>(self, body: &mut &[u8]) -> Result<T, Unreadable> {
        let value;
        (value, *body) =
            postcard::take_from_bytes(body).map_err(|_| Unreadable::Damaged(self.name))?;
        Ok(value)
    }
}
