BEGIN TRANSACTION;
CREATE TABLE batch_keys (key TEXT NOT NULL, batch TEXT NOT NULL, PRIMARY KEY (key, batch)) WITHOUT ROWID
    ;
INSERT INTO "batch_keys" VALUES('uncited:25b6d058da388cd9b40a617de7305c8458ddddb7a4b746dc146ab03d6c8c3fce','b0580d45d84c4cf794dfaf629edc681b');
INSERT INTO "batch_keys" VALUES('verdict:7896c7275117f558f382057cd2554797b584f4723ceed9ca7fae060e7bbb6a1a','b0580d45d84c4cf794dfaf629edc681b');
INSERT INTO "batch_keys" VALUES('verdict:78be55cf3d8b27abc2b402d36c5b2a4f63bdaa6b8cbc9f410a7555ca9c5fcacb','b0580d45d84c4cf794dfaf629edc681b');
CREATE TABLE batches (
        name TEXT PRIMARY KEY, vault TEXT NOT NULL, server TEXT NOT NULL, ticket INTEGER NOT NULL,
        model TEXT NOT NULL, sent_at REAL NOT NULL, calls TEXT NOT NULL, pages TEXT NOT NULL,
        remote TEXT NOT NULL DEFAULT '', missing_since REAL
    );
INSERT INTO "batches" VALUES('b0580d45d84c4cf794dfaf629edc681b','vault-1857635e','http://127.0.0.1:35123',7,'claude-sonnet-5-6',1.79869310889661502836e+09,'[["Verdicts", ["verdict:78be55cf3d8b27abc2b402d36c5b2a4f63bdaa6b8cbc9f410a7555ca9c5fcacb"], 0.025728, {"A1": ["c4833329694a7461a7b2bdb6de3bb9373f4b822de5cd862e1e0b8dc8ed86e7f8", 0, 6], "A2": ["c4833329694a7461a7b2bdb6de3bb9373f4b822de5cd862e1e0b8dc8ed86e7f8", 8, 42], "A3": ["c4833329694a7461a7b2bdb6de3bb9373f4b822de5cd862e1e0b8dc8ed86e7f8", 43, 63], "A4": ["c4833329694a7461a7b2bdb6de3bb9373f4b822de5cd862e1e0b8dc8ed86e7f8", 64, 93]}], ["Verdicts", ["verdict:7896c7275117f558f382057cd2554797b584f4723ceed9ca7fae060e7bbb6a1a"], 0.025725, {"A1": ["c4833329694a7461a7b2bdb6de3bb9373f4b822de5cd862e1e0b8dc8ed86e7f8", 0, 6], "A2": ["c4833329694a7461a7b2bdb6de3bb9373f4b822de5cd862e1e0b8dc8ed86e7f8", 8, 42], "A3": ["c4833329694a7461a7b2bdb6de3bb9373f4b822de5cd862e1e0b8dc8ed86e7f8", 43, 63], "A4": ["c4833329694a7461a7b2bdb6de3bb9373f4b822de5cd862e1e0b8dc8ed86e7f8", 64, 93]}], ["UncitedClaims", ["uncited:25b6d058da388cd9b40a617de7305c8458ddddb7a4b746dc146ab03d6c8c3fce"], 0.024156, {}]]','["wiki/pages/sums.md", "wiki/pages/answered.md", "wiki/pages/batched.md"]','msgbatch_5',NULL);
CREATE TABLE calls (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        day TEXT NOT NULL,
        at TEXT NOT NULL,
        account TEXT NOT NULL,
        purpose TEXT NOT NULL,
        model TEXT NOT NULL,
        usd REAL NOT NULL,
        input_tokens INTEGER NOT NULL DEFAULT 0,
        output_tokens INTEGER NOT NULL DEFAULT 0,
        searches INTEGER NOT NULL DEFAULT 0,
        settled INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "calls" VALUES(1,'2026-12-31','2026-12-31T04:58:23','programs','program','command',0.0,0,0,0,0);
INSERT INTO "calls" VALUES(2,'2026-12-31','2026-12-31T04:58:23','programs','program','command',0.0,0,0,0,0);
INSERT INTO "calls" VALUES(3,'2026-12-31','2026-12-31T04:58:26','daily','citations','claude-sonnet-5-6',0.001708,679,35,0,1);
INSERT INTO "calls" VALUES(4,'2026-12-31','2026-12-31T04:58:27','run-a1be1fa5355b6c6126b7ed071d1278b4','veracity','claude-sonnet-5-6',0.001994,592,81,0,1);
INSERT INTO "calls" VALUES(5,'2026-12-31','2026-12-31T04:58:27','run-a1be1fa5355b6c6126b7ed071d1278b4','veracity','claude-sonnet-5-6',0.002398,649,110,0,1);
INSERT INTO "calls" VALUES(6,'2026-12-31','2026-12-31T04:58:27','run-a1be1fa5355b6c6126b7ed071d1278b4','veracity','claude-sonnet-5-6',0.001562,626,31,0,1);
INSERT INTO "calls" VALUES(7,'2026-12-31','2026-12-31T04:58:28','daily','batch','claude-sonnet-5-6',0.075609,0,0,0,0);
CREATE INDEX calls_by_account ON calls (account, day);
CREATE INDEX calls_by_day ON calls (day)
    ;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('calls',7);
COMMIT;
PRAGMA user_version = 2;
