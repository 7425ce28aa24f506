use proptest::prelude::*;

use crate::model::image::{Likeness, likeness, version_of_image};

const NAME: &str = "[a-z][a-z0-9]{0,8}";
const TAG: &str = "v?[0-9]{1,2}\\.[0-9]{1,2}(-alpine)?";
const HEX: &str = "[0-9a-f]{64}";
const REGISTRY: &str = "(registry\\.example\\.org|localhost:5000|mirror\\.example\\.org:443/cache)";

proptest! {
    #![proptest_config(super::config())]

    #[test]
    fn docker_hub_has_many_spellings_of_one_image(name in NAME, tag in TAG, hub in "(docker\\.io/|index\\.docker\\.io/)?(library/)?") {
        prop_assert_eq!(likeness(&format!("{hub}{name}:{tag}"), &format!("docker.io/library/{name}:{tag}"), ""), Likeness::Same);
        prop_assert_eq!(likeness(&format!("{hub}{name}"), &format!("docker.io/library/{name}:latest"), ""), Likeness::Same);
    }

    #[test]
    fn a_mirror_or_a_bare_digest_is_no_sign_of_a_change(name in NAME, tag in TAG, registry in REGISTRY, hex in HEX) {
        for running in [format!("{registry}/{name}:{tag}"), format!("sha256:{hex}"), hex.clone(), format!("{registry}/{name}@sha256:{hex}")] {
            prop_assert_eq!(likeness(&format!("{name}:{tag}"), &running, &format!("sha256:{hex}")), Likeness::Plausible);
        }
    }

    #[test]
    fn another_tag_or_name_is_different(names in [NAME, NAME], tags in [TAG, TAG], registry in REGISTRY) {
        prop_assume!(names[0] != names[1] || tags[0] != tags[1]);
        let [wanted, running] = [0, 1].map(|side| format!("{registry}/{}:{}", names[side], tags[side]));
        prop_assert_eq!(likeness(&wanted, &running, ""), Likeness::Different);
    }

    #[test]
    fn a_pinned_image_goes_by_its_digest(name in NAME, tag in TAG, digests in [HEX, HEX], scheme in "(docker-pullable://)?") {
        let pinned = format!("{name}:{tag}@sha256:{}", digests[0]);
        let id = |digest: &String| format!("{scheme}docker.io/library/{name}@sha256:{digest}");
        prop_assert_eq!(likeness(&pinned, "sha256:0123", &id(&digests[0])), Likeness::Same);
        prop_assert_eq!(likeness(&pinned, &format!("{name}:{tag}"), &id(&digests[1])), Likeness::Different);
    }

    #[test]
    fn no_text_makes_the_parser_panic(image in "[a-c0-9A:/@._\\[\\]é-]{0,12}(@sha256:[0-9a-f]{0,64})?", padding in 0..300_usize) {
        let image = format!("{}{image}", "a".repeat(padding));
        prop_assert_eq!(likeness(&image, &format!("{image} "), &image) == Likeness::Different, false);
    }

    #[test]
    fn versions_order_by_number(registry in REGISTRY, low in [0..30_u8, 0..30, 0..30], high in [0..30_u8, 0..30, 0..30]) {
        let version = |[major, minor, patch]: [u8; 3]| version_of_image(&format!("{registry}/px:v{major}.{minor}.{patch}")).unwrap();
        prop_assert_eq!(version(low).cmp(&version(high)), low.cmp(&high));
    }
}

#[test]
fn tags_as_vendors_write_them_fall_on_the_right_side_of_a_version() {
    let gate = version_of_image("px:3.1.2");
    let pinned = format!("px:3.1.2@sha256:{}", "01".repeat(32));
    for newer in ["px:3.1.2", "px:3.1.2.1", "px:3.2", "px:3.10.0", "px:3.2.0-ubi9", &pinned] {
        assert!(version_of_image(newer) >= gate, "{newer}");
    }
    for older in [
        "px:3.1.1.9",
        "px:3.1.2-rc1",
        "px:latest",
        "px:20260101",
        "px:4f2a9c1",
        "px:4f2a.9c1",
        "localhost:5000/px",
        "px@sha256:0123",
    ] {
        assert!(version_of_image(older) < gate, "{older}");
    }
}
