//! Asks the system which *image* (the program, or a shared library) an address lies in.

/// Two images that were loaded at one address at different times have the same id only if they are the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ImageId(u128);

impl ImageId {
    /// `None` if the address is in no image, as on the heap, where data can be replaced unnoticed.
    pub fn at(address: usize) -> Option<Self> {
        system::id_at(address).map(Self)
    }
}

/// The linker's build id. An image without one is known only until the next time that any is unloaded.
#[cfg(any(target_os = "linux", target_os = "android", target_os = "freebsd"))]
mod system {
    use std::ffi::{c_int, c_void};
    use std::slice;

    use libc::{PT_LOAD, PT_NOTE, dl_phdr_info};

    const BUILD_ID_NOTE: u32 = 3;

    struct Search {
        address: usize,
        /// The program comes first, and is never unloaded.
        is_program: bool,
        found: Option<u128>,
    }

    pub fn id_at(address: usize) -> Option<u128> {
        let mut search = Search {
            address,
            is_program: true,
            found: None,
        };
        // SAFETY: `visit` is given what it expects.
        unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
        search.found
    }

    unsafe extern "C" fn visit(image: *mut dl_phdr_info, _: usize, search: *mut c_void) -> c_int {
        // SAFETY: the loader describes a loaded image, and passes on the pointer from `id_at`.
        let (image, search) = unsafe { (&*image, &mut *search.cast::<Search>()) };
        // SAFETY: the image has that many program headers.
        let headers = unsafe { slice::from_raw_parts(image.dlpi_phdr, image.dlpi_phnum.into()) };
        let segments = |kind| {
            let of_kind = headers.iter().filter(move |it| it.p_type == kind);
            of_kind.map(|it| {
                (
                    image.dlpi_addr.wrapping_add(it.p_vaddr) as usize,
                    it.p_memsz as usize,
                )
            })
        };
        let is_program = std::mem::take(&mut search.is_program);
        if !segments(PT_LOAD).any(|(start, size)| search.address.wrapping_sub(start) < size) {
            return 0;
        }
        // SAFETY: the notes are part of the loaded image.
        let notes = |(start, size)| unsafe { slice::from_raw_parts(start as *const u8, size) };
        let unloads = if is_program {
            0
        } else {
            image.dlpi_subs.into()
        };
        search.found = segments(PT_NOTE)
            .map(notes)
            .find_map(build_id)
            .or(Some(unloads));
        1
    }

    /// A note is the sizes of its name and its value, its type, and then those two, padded to 4 bytes.
    fn build_id(mut notes: &[u8]) -> Option<u128> {
        loop {
            let (header, rest) = notes.split_first_chunk::<12>()?;
            let [name_size, value_size, kind]: [u32; 3] = bytemuck::cast(*header);
            let (name, rest) = rest.split_at_checked((name_size as usize).next_multiple_of(4))?;
            let (value, rest) = rest.split_at_checked((value_size as usize).next_multiple_of(4))?;
            if kind == BUILD_ID_NOTE && name == b"GNU\0" {
                return Some(
                    value
                        .iter()
                        .fold(0, |id, &byte| id.rotate_left(8) ^ u128::from(byte)),
                );
            }
            notes = rest;
        }
    }
}

/// The UUID among the load commands that follow a 64-bit Mach-O header.
#[cfg(all(target_vendor = "apple", target_pointer_width = "64"))]
mod system {
    use std::mem::MaybeUninit;

    const HEADER_WORDS: usize = 8;
    const UUID_COMMAND: u32 = 0x1B;

    pub fn id_at(address: usize) -> Option<u128> {
        let mut info = MaybeUninit::<libc::Dl_info>::uninit();
        // SAFETY: any address may be asked about. The answer leads to the header of a loaded image, whose
        // sixth word is the size of the commands.
        let mut commands = unsafe {
            (libc::dladdr(address as *const _, info.as_mut_ptr()) != 0).then_some(())?;
            let header = info.assume_init().dli_fbase.cast::<u32>();
            std::slice::from_raw_parts(header.add(HEADER_WORDS), *header.add(5) as usize / 4)
        };
        while let [kind, size @ (8..), rest @ ..] = commands {
            if *kind == UUID_COMMAND {
                return Some(bytemuck::cast(*rest.first_chunk::<4>()?));
            }
            commands = commands.get(*size as usize / 4..)?;
        }
        None
    }
}

/// The time stamp, size and checksum in the PE header.
#[cfg(windows)]
mod system {
    const FROM_ADDRESS: u32 = 4;
    const UNCHANGED_COUNT: u32 = 2;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: usize, module: &mut *const u8) -> i32;
    }

    pub fn id_at(address: usize) -> Option<u128> {
        let mut base = std::ptr::null();
        // SAFETY: any address may be asked about.
        let is_found =
            unsafe { GetModuleHandleExW(FROM_ADDRESS | UNCHANGED_COUNT, address, &mut base) };
        (is_found != 0).then_some(())?;
        // SAFETY: a module's handle is the address of its headers, and all the offsets below lie in those.
        let word =
            |offset: u32| unsafe { base.add(offset as usize).cast::<u32>().read_unaligned() };
        let header = word(0x3C);
        Some(bytemuck::cast([
            word(header + 8),
            word(header + 80),
            word(header + 88),
            0,
        ]))
    }
}

/// Wasm unloads nothing, and all static data lies below the heap. Elsewhere there is no way to ask.
#[cfg(not(any(
    target_os = "linux",
    target_os = "android",
    target_os = "freebsd",
    all(target_vendor = "apple", target_pointer_width = "64"),
    windows
)))]
mod system {
    #[cfg(target_family = "wasm")]
    pub fn id_at(address: usize) -> Option<u128> {
        unsafe extern "C" {
            static __heap_base: u8;
        }
        (address < (&raw const __heap_base).addr()).then_some(0)
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn id_at(_: usize) -> Option<u128> {
        None
    }
}
