//! Versioned, checksummed bytes for everything that users store.
//!
//! The layout is a four-byte tag, a version byte, the value in `postcard`'s stable encoding, and
//! a little-endian CRC-32 of all that. A stored type's serde shape is therefore part of its format.

use crc::{CRC_32_ISO_HDLC, Crc, Table};
use serde::Serialize;
use serde::de::DeserializeOwned;

static CHECKSUM: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&CRC_32_ISO_HDLC);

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

impl Format {
    /// The bytes of `value`.
    pub fn write(self, value: &impl Serialize) -> Vec<u8> {
        let header = [&self.tag[..], &[self.version]].concat();
        let mut bytes =
            postcard::to_extend(value, header).expect("stored types have known lengths");
        bytes.extend(CHECKSUM.checksum(&bytes).to_le_bytes());
        bytes
    }

    /// The value that [`Self::write`] stored.
    pub fn read<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T, Unreadable> {
        let name = self.name;
        let damaged = Unreadable::Damaged(name);
        if !bytes.iter().zip(self.tag).all(|(&found, expected)| found == expected) {
            return Err(Unreadable::OtherKind(name));
        }
        match bytes.split_last_chunk() {
            Some((checked @ [_, _, _, _, version, body @ ..], &sum))
                if CHECKSUM.checksum(checked) == u32::from_le_bytes(sum) =>
            {
                if *version != self.version {
                    return Err(Unreadable::Newer { name, found: *version, known: self.version });
                }
                postcard::from_bytes(body).map_err(|_| damaged)
            }
            _ => Err(damaged),
        }
    }
}
