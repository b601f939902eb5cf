//! Alignment links, each from a source position to a target position.

/// The source and target position of a link such as `0-1`.
pub(crate) fn parse_link(text: &str) -> Option<(usize, usize)> {
    let dash = text.bytes().position(|byte| byte == b'-')?;
    Some((text[..dash].parse().ok()?, text[dash + 1..].parse().ok()?))
}

/// The target positions that are linked to one source word. `links` must be sorted by source.
pub fn aligned(links: &[(usize, usize)], source: usize) -> impl Iterator<Item = usize> {
    let from = &links[links.partition_point(|link| link.0 < source)..];
    from.iter().take_while(move |link| link.0 == source).map(|link| link.1)
}
