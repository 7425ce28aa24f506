//! Image names, as specs write them and as runtimes report them.

use container_image_dist_ref::ImgRef;

/// How a container's status compares with its spec.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Same,
    /// The same name and tag from another registry, or a bare digest.
    Plausible,
    /// Either the spec has changed, or the runtime knows one image by two tags.
    Different,
}

#[derive(Default)]
struct Name {
    /// Empty for a bare image ID, and for text that is no image reference.
    repository: String,
    tag: Option<String>,
    digest: Option<String>,
}

impl Name {
    fn parse(image: &str) -> Self {
        // Runtimes put a scheme before an image ID, or report a digest alone.
        let image = image.split_once("://").map_or(image, |(_, rest)| rest);
        let is_bare_id = image.len() == 64 && image.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_bare_id || image.starts_with("sha256:") {
            return Self { digest: Some(image.to_owned()), ..Self::default() };
        }
        let Ok(parsed) = ImgRef::new(image) else {
            return Self::default();
        };
        let name = parsed.name();
        let on_hub = ["docker.io/", "index.docker.io/"].into_iter().find_map(|hub| name.to_str().strip_prefix(hub));
        let repository = on_hub.unwrap_or(name.to_str());
        Self {
            repository: repository.strip_prefix("library/").unwrap_or(repository).to_owned(),
            tag: parsed.tag().map(str::to_owned),
            digest: parsed.digest().map(|digest| digest.to_str().to_owned()),
        }
    }

    fn last_segment(&self) -> &str {
        self.repository.rsplit('/').next().unwrap_or_default()
    }

    fn tag(&self) -> &str {
        self.tag.as_deref().unwrap_or("latest")
    }
}

/// Two images of one program, whatever their versions and registries.
pub fn is_same_program(one: &str, other: &str) -> bool {
    Name::parse(one).last_segment() == Name::parse(other).last_segment()
}

pub fn likeness(spec_image: &str, status_image: &str, status_image_id: &str) -> Likeness {
    if spec_image == status_image {
        return Likeness::Same;
    }
    let (wanted, running) = (Name::parse(spec_image), Name::parse(status_image));
    if wanted.digest.is_some() {
        let id = Name::parse(status_image_id);
        return if wanted.digest == running.digest || wanted.digest == id.digest {
            Likeness::Same
        } else if id.repository.is_empty() {
            Likeness::Plausible
        } else {
            Likeness::Different
        };
    }
    if wanted.repository.is_empty()
        || running.repository.is_empty()
        || running.tag.is_none() && running.digest.is_some()
    {
        Likeness::Plausible
    } else if wanted.tag() != running.tag() || wanted.last_segment() != running.last_segment() {
        Likeness::Different
    } else if wanted.repository == running.repository {
        Likeness::Same
    } else {
        Likeness::Plausible
    }
}

pub fn version_of_image(image: &str) -> Option<semver::Version> {
    version_of_tag(&Name::parse(image).tag?)
}

pub fn version_of_tag(tag: &str) -> Option<semver::Version> {
    // A build number or a commit hash would parse as a very high major version.
    let (major, _) = tag.split_once('.')?;
    major.trim_start_matches(['v', 'V']).parse::<u32>().ok()?;
    lenient_semver::parse(tag).ok()
}
