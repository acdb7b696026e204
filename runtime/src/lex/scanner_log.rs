//! `lexer->log`, through which a scanner writes to the parser's logger in the manner of `printf`.
//!
//! Stable Rust cannot define a variadic function. So a few lines of assembly gather the arguments into
//! a `va_list`, as a C compiler would, and the C library formats them. The message then waits in the
//! reader until the scan is over, since a logger that panics could not unwind through those lines.

#[cfg(any(
    all(unix, target_arch = "aarch64"),
    all(any(unix, windows), target_arch = "x86_64")
))]
pub(super) use self::variadic::keep;
#[cfg(not(any(
    all(unix, target_arch = "aarch64"),
    all(any(unix, windows), target_arch = "x86_64")
)))]
pub(super) use crate::language::abi::ignore_log as keep;

#[cfg(any(
    all(unix, target_arch = "aarch64"),
    all(any(unix, windows), target_arch = "x86_64")
))]
mod variadic {
    use std::arch::naked_asm;
    use std::ffi::{CStr, c_char, c_int, c_void};

    use crate::language::abi::RawLexer;
    use crate::lex::Reader;

    /// A longer message is cut, as in Tree-sitter.
    const MESSAGE_CAPACITY: usize = 1024;

    // Microsoft's C library otherwise has this function only in a header.
    #[cfg_attr(target_env = "msvc", link(name = "legacy_stdio_definitions"))]
    unsafe extern "C" {
        /// On these targets a `va_list` is a pointer, or is passed as one.
        fn vsnprintf(
            out: *mut c_char,
            size: usize,
            format: *const c_char,
            arguments: *mut c_void,
        ) -> c_int;
    }

    unsafe extern "C" fn format(raw: *mut RawLexer, format: *const c_char, arguments: *mut c_void) {
        let mut bytes = [0_u8; MESSAGE_CAPACITY];
        // SAFETY: the scanner answers for its format and arguments, and has passed on the pointer from
        // `Reader::as_raw`.
        let reader = unsafe {
            vsnprintf(bytes.as_mut_ptr().cast(), bytes.len(), format, arguments);
            &mut *raw.cast::<Reader<'_>>()
        };
        let message = CStr::from_bytes_until_nul(&bytes).unwrap_or_default();
        reader.messages.push(message.to_string_lossy().into_owned());
    }

    /// Adds a message to the reader's. The `va_list` is that of the System V ABI: two offsets into the
    /// saved registers, the address of the arguments on the stack, and that of the saved registers.
    #[cfg(all(unix, target_arch = "x86_64"))]
    #[unsafe(naked)]
    pub unsafe extern "C-unwind" fn keep(_: *const RawLexer, _: *const c_char, _: *const c_void) {
        naked_asm!(
            "sub rsp, 200",
            "mov [rsp + 16], rdx",
            "mov [rsp + 24], rcx",
            "mov [rsp + 32], r8",
            "mov [rsp + 40], r9",
            ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
            "movaps [rsp + 48 + 16 * \\n], xmm\\n",
            ".endr",
            "mov dword ptr [rsp + 176], 16",
            "mov dword ptr [rsp + 180], 48",
            "lea rax, [rsp + 208]",
            "mov [rsp + 184], rax",
            "mov [rsp + 192], rsp",
            "lea rdx, [rsp + 176]",
            "call {format}",
            "add rsp, 200",
            "ret",
            format = sym format,
        )
    }

    /// The same for Windows, where the caller leaves room for the registers just below the other arguments.
    #[cfg(windows)]
    #[unsafe(naked)]
    pub unsafe extern "C-unwind" fn keep(_: *const RawLexer, _: *const c_char, _: *const c_void) {
        naked_asm!(
            "mov [rsp + 24], r8",
            "mov [rsp + 32], r9",
            "lea r8, [rsp + 24]",
            "sub rsp, 40",
            "call {format}",
            "add rsp, 40",
            "ret",
            format = sym format,
        )
    }

    /// The same for AAPCS64, whose `va_list` has the address of the arguments on the stack, the ends of
    /// the saved general and vector registers, and a negative offset from each of those ends.
    #[cfg(all(target_arch = "aarch64", not(target_vendor = "apple")))]
    #[unsafe(naked)]
    pub unsafe extern "C-unwind" fn keep(_: *const RawLexer, _: *const c_char, _: *const c_void) {
        naked_asm!(
            "stp x29, x30, [sp, -224]!",
            "mov x29, sp",
            "stp q0, q1, [sp, 48]",
            "stp q2, q3, [sp, 80]",
            "stp q4, q5, [sp, 112]",
            "stp q6, q7, [sp, 144]",
            "stp x2, x3, [sp, 176]",
            "stp x4, x5, [sp, 192]",
            "stp x6, x7, [sp, 208]",
            "add x2, sp, 224",
            "add x3, sp, 176",
            "stp x2, x2, [sp, 16]",
            "str x3, [sp, 32]",
            "mov w2, -48",
            "mov w3, -128",
            "stp w2, w3, [sp, 40]",
            "add x2, sp, 16",
            "bl {format}",
            "ldp x29, x30, [sp], 224",
            "ret",
            format = sym format,
        )
    }

    /// The same for Apple's processors, where all variadic arguments are on the stack.
    #[cfg(all(target_arch = "aarch64", target_vendor = "apple"))]
    #[unsafe(naked)]
    pub unsafe extern "C-unwind" fn keep(_: *const RawLexer, _: *const c_char, _: *const c_void) {
        naked_asm!("mov x2, sp", "b {format}", format = sym format)
    }
}
