//! The description of the classes of a tree, which lets later versions of ROOT read it.

use super::buffer::Buffer;
use crate::root::object::basic;
use crate::root::streamers::code;

pub(super) const IO_FEATURES_CHECKSUM: u32 = 0x1AA1_2F10;

/// The name, the version, ROOT's checksum, and the members. Those are groups of a type and names, with `<` for the
/// type of base classes and `:` before the name of an array's length.
const CLASSES: [(&str, u32, u32, &str); 22] = [
    ("TObject", 1, 0x901B_C02D, "unsigned_int fUniqueID; bits fBits"),
    ("TNamed", 1, 0xDFB7_4A3C, "< TObject; TString fName fTitle"),
    ("TAttLine", 2, 0x9407_4549, "short fLineColor fLineStyle fLineWidth"),
    ("TAttFill", 2, 0xFFD9_2A92, "short fFillColor fFillStyle"),
    ("TAttMarker", 2, 0x291D_8BEC, "short fMarkerColor fMarkerStyle; float fMarkerSize"),
    ("ROOT::TIOFeatures", 1, IO_FEATURES_CHECKSUM, "unsigned_char fIOBits"),
    ("TCollection", 3, 0x57E3_CB9C, "< TObject; TString fName; int fSize"),
    ("TSeqCollection", 0, 0xFC6C_3BC6, "< TCollection"),
    ("TObjArray", 3, 0xA99E_6552, "< TSeqCollection; int fLowerBound fLast"),
    ("TList", 5, 0x69C5_C3BB, "< TSeqCollection"),
    ("TString", 2, 0x0001_7419, ""),
    (
        "TTree",
        20,
        0x7264_E07F,
        "< TNamed TAttLine TAttFill TAttMarker; long_long fEntries fTotBytes fZipBytes fSavedBytes fFlushedBytes; \
         double fWeight; int fTimerInterval fScanField fUpdate fDefaultEntryOffsetLen; count fNClusterRange; \
         long_long fMaxEntries fMaxEntryLoop fMaxVirtualSize fAutoSave fAutoFlush fEstimate \
         fClusterRangeEnd:fNClusterRange fClusterSize:fNClusterRange; ROOT::TIOFeatures fIOFeatures; \
         TObjArray fBranches fLeaves; TList* fAliases; TArrayD fIndexValues; TArrayI fIndex; \
         TVirtualIndex* fTreeIndex; TList* fFriends fUserInfo; TBranchRef* fBranchRef",
    ),
    (
        "TBranch",
        13,
        0x1097_8AAC,
        "< TNamed TAttFill; int fCompress fBasketSize fEntryOffsetLen fWriteBasket; long_long fEntryNumber; \
         ROOT::TIOFeatures fIOFeatures; int fOffset; count fMaxBaskets; int fSplitLevel; \
         long_long fEntries fFirstEntry fTotBytes fZipBytes; TObjArray fBranches fLeaves fBaskets; \
         int fBasketBytes:fMaxBaskets; long_long fBasketEntry:fMaxBaskets fBasketSeek:fMaxBaskets; TString fFileName",
    ),
    ("TLeaf", 2, 0x6D1E_8152, "< TNamed; int fLen fLenType fOffset; bool fIsRange fIsUnsigned; TLeaf* fLeafCount"),
    ("TLeafO", 1, 0x02AE_48D3, "< TLeaf; bool fMinimum fMaximum"),
    ("TLeafB", 1, 0x0F1E_4B5E, "< TLeaf; char fMinimum fMaximum"),
    ("TLeafS", 1, 0x150C_EECF, "< TLeaf; short fMinimum fMaximum"),
    ("TLeafI", 1, 0x7E6A_AE19, "< TLeaf; int fMinimum fMaximum"),
    ("TLeafL", 1, 0xDE32_0862, "< TLeaf; long_long fMinimum fMaximum"),
    ("TLeafF", 1, 0x3ADD_9D72, "< TLeaf; float fMinimum fMaximum"),
    ("TLeafD", 1, 0x118E_8776, "< TLeaf; double fMinimum fMaximum"),
    ("TLeafC", 1, 0xFBE3_B2F3, "< TLeaf; int fMinimum fMaximum"),
];

/// Each type of number, as it is above, with its code and its name in C++.
const NUMBERS: [(&str, i32, &str); 11] = [
    ("char", 1, "char"),
    ("short", 2, "short"),
    ("int", 3, "int"),
    ("float", 5, "float"),
    ("count", 6, "int"),
    ("double", 8, "double"),
    ("unsigned_char", 11, "unsigned char"),
    ("unsigned_int", 13, "unsigned int"),
    ("bits", 15, "unsigned int"),
    ("long_long", 16, "Long64_t"),
    ("bool", 18, "bool"),
];

fn member<'a>(out: &'a mut Buffer, owner: (&str, u32), kind: &str, name: &str) -> &'a mut Buffer {
    let (name, count) = name.split_once(':').unwrap_or((name, ""));
    let base = CLASSES.iter().find(|class| kind == "<" && class.0 == name);
    let number = NUMBERS.iter().find(|number| number.0 == kind);
    let size = number.and_then(|number| basic(number.1)).map_or(0, |kind| kind.size() as u32);
    let (class, code, size, type_name) = match (number, kind, name) {
        (Some(&(_, code, cpp)), ..) if count.is_empty() => ("BasicType", code, size, cpp.to_owned()),
        (Some(&(_, code, cpp)), ..) => ("BasicPointer", code + code::COUNTED, size, format!("{cpp}*")),
        (_, "<", "TObject") => ("Base", code::TOBJECT, 0, "BASE".to_owned()),
        (_, "<", "TNamed") => ("Base", code::TNAMED, 0, "BASE".to_owned()),
        (_, "<", _) => ("Base", 0, 0, "BASE".to_owned()),
        (_, "TString", _) => ("String", code::TSTRING, 24, kind.to_owned()),
        (_, "TObjArray", _) => ("Object", code::OBJECT, 64, kind.to_owned()),
        _ if kind.ends_with('*') => ("ObjectPointer", code::POINTER, 8, kind.to_owned()),
        _ => ("ObjectAny", code::ANY, if kind.starts_with("TArray") { 24 } else { 1 }, kind.to_owned()),
    };
    out.pointer(&format!("TStreamer{class}"), if base.is_some() { 3 } else { 2 }, |it| {
        it.object(4, |it| {
            // The second of the five limits of an array is used for the checksum of a base class.
            let limits = [0, base.map_or(0, |base| base.2), 0, 0, 0];
            it.named(name, "").u32(code as u32).u32(size).u32(0).u32(0).each(limits, Buffer::u32).text(&type_name)
        });
        match base {
            Some(base) => it.u32(base.1),
            None if count.is_empty() => it,
            None => it.u32(owner.1).text(count).text(owner.0),
        }
    })
}

pub(super) fn serialise() -> Vec<u8> {
    let mut out = Buffer::default();
    out.object(5, |list| {
        list.tobject().text("").u32(CLASSES.len() as u32).each(CLASSES, |list, (class, version, checksum, groups)| {
            let groups = groups.split("; ").filter_map(|group| group.split_once(' '));
            let members: Vec<_> =
                groups.flat_map(|(kind, names)| names.split(' ').map(move |name| (kind, name))).collect();
            list.pointer("TStreamerInfo", 9, |it| {
                it.named(class, "").u32(checksum).u32(version).pointer("TObjArray", 3, |it| {
                    it.items(members.into_iter(), |it, (kind, name)| member(it, (class, version), kind, name))
                })
            })
            .text("")
        })
    });
    out.bytes
}
