// Writes the files `root-*.root` of `crates/tables/tests/files`, with the values of `table_values.py`.
// In that folder: root -l -b -q ../../../../xtask/scripts/table_samples.C+

#include <ROOT/RNTupleModel.hxx>
#include <ROOT/RNTupleWriter.hxx>
#include <ROOT/RVec.hxx>
#include <TFile.h>
#include <TH2.h>
#include <TProfile.h>
#include <TTree.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

struct Hit {
    float reals;
    int wholes;
};

struct Event {
    double f64;
    double three[3];
    std::string text;
    std::vector<bool> flags;
    std::vector<Hit> hits;
    Double32_t half;
    Float16_t truncated;   //[0,0,8]
    Double32_t quantised;  //[-2,30,7]
};

#ifdef __ROOTCLING__
#pragma link C++ struct Hit+;
#pragma link C++ struct Event+;
#pragma link C++ class std::vector<Hit>+;
#endif

struct Row {
    bool flag;
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    uint64_t u64;
    float f32;
    double f64;
    std::string text;
    std::array<double, 3> three;
    std::vector<float> reals;
    ROOT::RVec<int> wholes;
    std::vector<bool> flags;
    std::vector<std::string> texts;
    std::vector<Hit> hits;

    void set(int i) {
        flag = i % 3 == 0, i8 = 2 * i - 100, u8 = 255 - i, i16 = -300 * i, u16 = 600 * i, i32 = -20000000 * i;
        u32 = 40000000u * i, i64 = i - (1LL << 60), u64 = ~0ULL - i, f32 = i / 7.0, f64 = i / 7.0 - 3;
        text = std::string(i % 3 == 0 ? "" : i % 3 == 1 ? "µ" : "µµ") + std::to_string(i % 5);
        text = i == 7 ? std::string(300, 'x') : i == 8 ? "" : text;
        three = {i + 0.0, i + 1.0, i + 2.0};
        reals.clear(), wholes.clear(), flags.clear(), texts.clear(), hits.clear();
        for (int k = 0; k < i % 4; k++) {
            reals.push_back(i + k / 4.0), wholes.push_back(-i * k), flags.push_back((i + k) % 2 == 0);
            texts.push_back(std::to_string(i) + "." + std::to_string(k));
            hits.push_back({reals.back(), wholes.back()});
        }
    }
};

// With `autosave`, the last baskets stay inside the tree.
void leaves(const char* name, int compression, int rows, bool autosave) {
    TFile file(name, "RECREATE", "", compression);
    auto tree = new TTree("events", "");
    Row row;
    struct { double f64; int32_t i32; } pair;
    char text[400];
    int count;
    float reals[3], square[2][2] = {};
    tree->Branch("flag", &row.flag, "flag/O", 300), tree->Branch("i8", &row.i8, "i8/B", 300);
    tree->Branch("u16", &row.u16, "u16/s", 300), tree->Branch("u32", &row.u32, "u32/i", 300);
    tree->Branch("i64", &row.i64, "i64/L", 300), tree->Branch("u64", &row.u64, "u64/g", 300);
    tree->Branch("text", text, "text/C", 500), tree->Branch("three", row.three.data(), "three[3]/D", 500);
    tree->Branch("count", &count, "count/I", 300), tree->Branch("reals", reals, "reals[count]/F", 500);
    tree->Branch("pair", &pair, "f64/D:i32/I", 500), tree->Branch("square", square, "square[2][2]/F", 500);
    Float16_t half;
    Double32_t quantised;
    tree->Branch("half", &half, "half/f", 300), tree->Branch("quantised", &quantised, "quantised/d[-2,30,7]", 300);
    for (int i = 0; i < rows; i++) {
        half = quantised = i / 4.0 - 2;
        row.set(i), strcpy(text, row.text.c_str()), count = i % 4, pair = {row.f64, row.i32};
        std::copy(row.reals.begin(), row.reals.end(), reals);
        tree->Fill();
    }
    autosave ? tree->AutoSave("SaveSelf") : tree->Write();
    file.Close();
}

void objects(const char* name, int compression, int rows) {
    TFile file(name, "RECREATE", "", compression);
    auto tree = new TTree("events", "");
    Row row;
    Event event;
    std::vector<std::vector<float>> deep;
    tree->Branch("text", &row.text), tree->Branch("reals", &row.reals), tree->Branch("wholes", &row.wholes);
    tree->Branch("texts", &row.texts), tree->Branch("event.", &event), tree->Branch("deep", &deep);
    for (int i = 0; i < rows; i++) {
        row.set(i), event = {row.f64, {i + 0.0, i + 1.0, i + 2.0}, row.text, row.flags, row.hits};
        event.half = event.truncated = event.quantised = i / 4.0 - 2;
        tree->Fill();
    }
    tree->Write();
}

void rntuple(const char* name, int compression, int rows) {
    auto model = ROOT::RNTupleModel::Create();
    Row row;
    std::vector<std::function<void()>> copies;
    auto add = [&](const char* name, auto& value) {
        auto field = model->MakeField<std::decay_t<decltype(value)>>(name);
        copies.push_back([field, &value] { *field = value; });
    };
    add("flag", row.flag), add("i8", row.i8), add("u8", row.u8), add("i16", row.i16), add("u16", row.u16);
    add("i32", row.i32), add("u32", row.u32), add("i64", row.i64), add("u64", row.u64), add("f32", row.f32);
    add("f64", row.f64), add("text", row.text), add("three", row.three), add("reals", row.reals);
    add("wholes", row.wholes), add("flags", row.flags), add("texts", row.texts), add("hits", row.hits);
    for (std::string name : {"half", "truncated", "quantised"}) {
        auto field = std::make_unique<ROOT::RField<float>>(name);
        name[0] == 'h' ? field->SetHalfPrecision() : name[0] == 't' ? field->SetTruncated(19) : field->SetQuantized(7, {-2, 29.75});
        model->AddField(std::move(field));
    }
    ROOT::RNTupleWriteOptions options;
    options.SetCompression(compression), options.SetInitialUnzippedPageSize(128), options.SetMaxUnzippedPageSize(256);
    auto writer = ROOT::RNTupleWriter::Recreate(std::move(model), "events", name, options);
    std::shared_ptr<int> late;
    for (int i = 0; i < rows; i++) {
        if (i == 5) {
            auto updater = writer->CreateModelUpdater();
            updater->BeginUpdate(), late = updater->MakeField<int>("late"), updater->CommitUpdate();
        }
        row.set(i);
        for (auto& copy : copies) copy();
        for (auto name : {"half", "truncated", "quantised"}) *writer->GetModel().GetDefaultEntry().GetPtr<float>(name) = i / 4.0 - 2;
        if (late) *late = i;
        writer->Fill();
        if (i == 2 || i == 70) writer->CommitCluster(i == 70);
    }
}

void table_samples() {
    leaves("root-tree-xz.root", 206, 100, true), leaves("root-plain-tree.root", 0, 10, true);
    objects("root-objects-zstd.root", 505, 100), objects("root-plain-objects.root", 0, 10);
    rntuple("root-rntuple.root", 505, 100), rntuple("root-plain-rntuple.root", 0, 10);
    TFile file("root-plain-histogram.root", "RECREATE", "", 0);
    const double edges[] = {0, 1, 4};
    TH2F weighted("weighted", "", 3, 0, 6, 2, edges);
    weighted.Fill(1, 0.5, 2), weighted.Fill(1, 0.5, 0.5), weighted.Fill(5, 3, -3), weighted.Fill(9, 3), weighted.Fill(1, -1);
    weighted.Write();
    TProfile("profile", "", 2, 0, 1).Write();
}
