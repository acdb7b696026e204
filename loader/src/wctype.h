// The system's <wctype.h>, answering for ASCII without a call. Scanners ask at nearly every
// character, and these answers are the same in every locale.

#include_next <wctype.h>

#if !defined(TREEWRIGHT_WCTYPE_H_) && !defined(__cplusplus)
#define TREEWRIGHT_WCTYPE_H_

#define TW_WITHIN_(first, last) ((unsigned)c - (first) <= (last) - (first))
#define TW_LETTER_ (((unsigned)c | 32) - 'a' < 26)
#define TW_DEFINE_(type, name, is_known, answer) \
  static inline type tw_##name##_(wint_t c) { return (is_known) ? (type)(answer) : (name)(c); }

// Only whether these are 0 is specified.
TW_DEFINE_(int, iswspace, TW_WITHIN_(0, 27) || TW_WITHIN_(32, 127), c == ' ' || TW_WITHIN_(9, 13))
TW_DEFINE_(int, iswalpha, TW_WITHIN_(0, 127), TW_LETTER_)
TW_DEFINE_(int, iswalnum, TW_WITHIN_(0, 127), TW_LETTER_ || TW_WITHIN_('0', '9'))
TW_DEFINE_(int, iswdigit, TW_WITHIN_(0, 127), TW_WITHIN_('0', '9'))
// Turkish has its own capital for `i`.
TW_DEFINE_(wint_t, towupper, TW_WITHIN_(0, 127) && c != 'i', TW_WITHIN_('a', 'z') ? c - 32 : c)

#undef TW_WITHIN_
#undef TW_LETTER_
#undef TW_DEFINE_
#undef iswspace
#undef iswalpha
#undef iswalnum
#undef iswdigit
#undef towupper
#define iswspace(c) tw_iswspace_(c)
#define iswalpha(c) tw_iswalpha_(c)
#define iswalnum(c) tw_iswalnum_(c)
#define iswdigit(c) tw_iswdigit_(c)
#define towupper(c) tw_towupper_(c)

#endif
