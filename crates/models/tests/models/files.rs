//! What this engine trains is saved whole.

use genboost_boost::{Method, Model};

use crate::common::{Data, assert_fails, small, small_conv};

#[test]
fn a_saved_model_loads_whole_and_saves_to_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["first", "second"].map(|name| folder.path().join(name));
    for (data, settings) in [
        (Data::new(50, 1), small(Method::EndToEnd)),
        (Data::new(50, 1), small(Method::DenseSum)),
        (Data::new(50, 1), small(Method::DenseConcat)),
        (Data::strokes(20, 1), small_conv(Method::Hybrid)),
    ] {
        let model = data.fit(settings);
        model.save(&first).unwrap();
        let loaded = Model::load(&first).unwrap();
        assert_eq!(
            (loaded.reports(), loaded.settings()),
            (model.reports(), model.settings())
        );
        assert_eq!(
            loaded.scores(data.x.view()).unwrap(),
            model.scores(data.x.view()).unwrap()
        );
        loaded.save(&second).unwrap();
        assert_eq!(
            std::fs::read(&first).unwrap(),
            std::fs::read(&second).unwrap()
        );
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
    assert_fails(Model::load(folder.path().join("third")), "third");
}
