//! What a misspelt name may have been meant to be.

/// The one of `known` that is closest to `name`, if a slip of the hand could explain the rest.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |name: &str| name.trim_start_matches('_').to_lowercase();
    let wanted = plain(name);
    let length = wanted.chars().count();
    let slips_allowed = if length < 3 { 0 } else { (length / 3).min(4) };
    let scored = known.into_iter().filter_map(|candidate| {
        let slips = strsim::osa_distance(&wanted, &plain(candidate));
        let is_cut_short = length >= 3 && plain(candidate).starts_with(&wanted);
        (slips <= slips_allowed || is_cut_short)
            .then(|| (slips, strsim::osa_distance(name, candidate), candidate))
    });
    scored.min().map(|(.., candidate)| candidate)
}

/// The end of a message about an unknown name.
pub fn question(suggestion: Option<&str>) -> String {
    suggestion.map_or_else(String::new, |name| format!("; did you mean `{name}`?"))
}
