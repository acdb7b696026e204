//! Shares a language's derived tables among all the parsers and queries that are made for it.
//!
//! Deriving them costs more than parsing a small file, but an address does not identify a language:
//! a host may unload a parser's library and load a rebuilt one in the same place. So a language is
//! kept only if it lies in a loaded program or library, and only until the dynamic linker says that
//! it has unloaded anything at all. Objects own their language, so forgetting one never harms them.
//! Where the linker cannot be asked, nothing is kept.

use std::ffi::c_void;
use std::sync::{Mutex, PoisonError};

use treewright::Language;

struct Cache {
    /// How many libraries had been unloaded when these were read.
    unloads: u64,
    languages: Vec<(usize, Language)>,
}

static CACHE: Mutex<Cache> = Mutex::new(Cache {
    unloads: 0,
    languages: Vec::new(),
});

/// # Safety
/// `raw` must point to a `TSLanguage` that stays loaded for as long as the result is used.
pub unsafe fn load(raw: *const c_void) -> Language {
    // SAFETY: passed on to the caller. Dropping a language does not touch what it was read from.
    let read = || unsafe { Language::from_raw(raw) };
    let Some(unloads) = linker::unloads() else {
        return read();
    };
    // The linker has locks of its own, so it is never asked while this one is held.
    let lock = || {
        let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        if cache.unloads != unloads {
            cache.unloads = unloads;
            cache.languages.clear();
        }
        cache
    };
    let find = |cache: &Cache| {
        let entry = cache.languages.iter().find(|entry| entry.0 == raw.addr());
        entry.map(|(_, language)| language.clone())
    };
    if let Some(language) = find(&lock()) {
        return language;
    }
    let language = read();
    if !linker::has_loaded(raw) {
        return language;
    }
    let mut cache = lock();
    find(&cache).unwrap_or_else(|| {
        cache.languages.push((raw.addr(), language.clone()));
        language
    })
}

/// Runs when this library is unloaded or the program ends, so that nothing is left allocated.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".fini_array")]
static FORGET_ALL: extern "C" fn() = {
    extern "C" fn forget_all() {
        if let Ok(mut cache) = CACHE.try_lock() {
            crate::guard(|| cache.languages = Vec::new());
        }
    }
    forget_all
};

mod linker {
    use std::ffi::c_void;
    use std::mem::MaybeUninit;

    #[cfg(target_os = "linux")]
    pub fn unloads() -> Option<u64> {
        use std::ffi::c_int;

        unsafe extern "C" fn first(
            info: *mut libc::dl_phdr_info,
            size: usize,
            result: *mut c_void,
        ) -> c_int {
            if size >= std::mem::offset_of!(libc::dl_phdr_info, dlpi_subs) + size_of::<u64>() {
                // SAFETY: the linker's struct reaches this member, and `result` is `unloads` below.
                unsafe { *result.cast() = Some((*info).dlpi_subs) };
            }
            1
        }
        let mut unloads = None::<u64>;
        // SAFETY: the callback is given what it expects.
        unsafe { libc::dl_iterate_phdr(Some(first), (&raw mut unloads).cast()) };
        unloads
    }

    #[cfg(not(target_os = "linux"))]
    pub fn unloads() -> Option<u64> {
        None
    }

    /// False for a language that the host built on its heap, which can go away unnoticed.
    pub fn has_loaded(address: *const c_void) -> bool {
        // SAFETY: any address may be asked about, and there is room for the answer.
        unsafe { libc::dladdr(address, MaybeUninit::uninit().as_mut_ptr()) != 0 }
    }
}
