BEGIN TRANSACTION;
CREATE TABLE answers (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE bodies (page INTEGER PRIMARY KEY, body TEXT NOT NULL);
INSERT INTO "bodies" VALUES(1,'{"digest": "ba05739b", "citations": [["1", 12, null, "It is a strong pump.", 0]], "outcomes": [["quote", "raw/pump.md", "unsupported", "L3 says 40, not 41.", "code"]], "findings": [["quote-altered", "error", 12, "L3 says 40, not 41.", "The pump moves 41 litres a minute", "raw/pump.md", "The pump moves 40 litres a minute", [["Put in the source''s words", [[169, 202, "The pump moves 40 litres a minute"]], false]], ""]], "judge": "none", "not_run": [], "dismissed": [], "review": {"model": "echo", "provider": "custom", "digest": "ba05739b", "disagreements": [], "notes": [], "failed": false, "stamped": true, "findings": []}}');
INSERT INTO "bodies" VALUES(2,'{"digest": "fd0de6c8", "citations": [["1", 12, null, "It is a strong pump.", 0]], "outcomes": [["quote", "raw/pump.md", "supported", "", "code"]], "findings": [], "judge": "none", "not_run": [], "dismissed": [], "review": null}');
INSERT INTO "bodies" VALUES(3,'{"digest": "ad911d43", "citations": [["1", 3, null, "It is a strong pump.", 0]], "outcomes": [["quote", "raw/pump.md", "unsupported", "L3 says 40, not 42.", "code"]], "findings": [], "judge": "none", "not_run": [], "dismissed": [["quote-altered", "error", 3, "L3 says 40, not 42.", "The pump moves 42 litres a minute", "raw/pump.md", "The pump moves 40 litres a minute", [["Put in the source''s words", [[56, 89, "The pump moves 40 litres a minute"]], false]], ""]], "review": null}');
INSERT INTO "bodies" VALUES(4,'{"digest": "aa9a785c", "citations": [["1", 3, null, "It is a strong pump.", 0]], "outcomes": [["quote", "raw/pump.md", "supported", "", "code"]], "findings": [], "judge": "none", "not_run": [], "dismissed": [], "review": null}');
CREATE TABLE facts (id INTEGER PRIMARY KEY, fact BLOB NOT NULL UNIQUE, topic TEXT NOT NULL);
INSERT INTO "facts" VALUES(1,X'66696C65007261772F70756D702E6D640039343A313739383139313032363437373537373131313A31373938313931303236343737353737313131','pump');
INSERT INTO "facts" VALUES(2,X'6C696E6573007261772F70756D702E6D64','pump');
INSERT INTO "facts" VALUES(3,X'736F757263650077696B692F70616765730070617468007261772F70756D702E6D64007261772F70756D702E6D640A0A','pump');
CREATE TABLE needs (page INTEGER NOT NULL, fact INTEGER NOT NULL, PRIMARY KEY (page, fact)) WITHOUT ROWID;
INSERT INTO "needs" VALUES(1,1);
INSERT INTO "needs" VALUES(2,1);
INSERT INTO "needs" VALUES(3,1);
INSERT INTO "needs" VALUES(4,1);
INSERT INTO "needs" VALUES(1,2);
INSERT INTO "needs" VALUES(2,2);
INSERT INTO "needs" VALUES(3,2);
INSERT INTO "needs" VALUES(4,2);
INSERT INTO "needs" VALUES(1,3);
INSERT INTO "needs" VALUES(2,3);
INSERT INTO "needs" VALUES(3,3);
INSERT INTO "needs" VALUES(4,3);
CREATE TABLE pages (
        id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE,
        signature TEXT NOT NULL, sha TEXT NOT NULL, context TEXT NOT NULL, judge TEXT NOT NULL,
        retry INTEGER NOT NULL, state TEXT NOT NULL, errors INTEGER NOT NULL, warnings INTEGER NOT NULL,
        tally TEXT NOT NULL);
INSERT INTO "pages" VALUES(1,'wiki/pages/stamped.md','207:1798191026935529522:1798191026935529522','dc400241ef0fadc580b0695f228f27c93412e85d614b6b3805df7f21ba263f7a','cf11cc9ca63dd049','none',0,'error',1,0,'{"unsupported": 1, "error": 1, "code quote-altered": 1}');
INSERT INTO "pages" VALUES(2,'wiki/pages/marked.md','222:1798191027020310618:1798191027020310618','277f979df3f315d5ef863ff0793947ea2872dab8ee33e89d9d9eceb3921b338e','cf11cc9ca63dd049','none',0,'clean',0,0,'{"supported": 1, "marked": 1}');
INSERT INTO "pages" VALUES(3,'wiki/pages/dismissed.md','94:1798191026481596037:1798191026481596037','ad911d43197ae08919c7880e470f8cb388ff63d218cf529e5871134c7eebffcf','2a2a505893c77c42','none',0,'clean',0,0,'{"unsupported": 1, "dismissed": 1}');
INSERT INTO "pages" VALUES(4,'wiki/pages/fixed.md','94:1798191027064304983:1798191027064304983','aa9a785ce65839ee87378ef03a11e42830a813825efb8f18ad7988178adfc7e8','cf11cc9ca63dd049','none',0,'clean',0,0,'{"supported": 1}');
CREATE TABLE records (
        kind TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (kind, key));
INSERT INTO "records" VALUES('review','wiki/pages/stamped.md','{"model": "echo", "provider": "custom", "digest": "ba05739b", "disagreements": [], "notes": [], "failed": false, "stamped": true, "findings": []}');
INSERT INTO "records" VALUES('state','reports-listed','true');
INSERT INTO "records" VALUES('report:citations','wiki/pages/stamped.md','"wiki/pages/audit-stamped-2026-12-25.md"');
INSERT INTO "records" VALUES('logged','wiki/pages/stamped.md','["0 supported, 1 unsupported, 0 partial, 0 uncited", ["84c28d98"], "clean"]');
INSERT INTO "records" VALUES('logged','wiki/pages/fixed.md','["1 supported, 0 unsupported, 0 partial, 0 uncited", [], null]');
INSERT INTO "records" VALUES('deep:facts','wiki/pages/sums.md','{"kind": "facts", "subject": "wiki/pages/sums.md", "title": "Cold review of sums", "status": "PARTIAL", "date": "2026-12-25", "headline": "PARTIAL (a partial review): 1 \u26aa", "body": "## Summary\n\n`wiki/pages/sums.md`: **PARTIAL (a partial review): 1 \u26aa**.\n\n- 1 claim. Skipped: 0 opinions and 0 predictions.\n- Judge: none.\n- This is not the full review. With no judge, only the checks in code ran, and no claim was weighed.\n\n## Log\n\n| | Line | Claim | Category | Verdict | Score | Strongest source |\n|---|--:|---|---|:-:|--:|---|\n| F001 | 1 | The pump moves 50 litres a minute. | QUANTITATIVE | \u26aa | not checked | none found |\n\n## Recommendation\n\n**PARTIAL**. Nothing was found against it, but the review was not complete, so this is no PASS.", "findings": [], "counts": {"Claims": {"unchecked": 1}}, "scores": [], "basis": {}, "lapsed": ""}');
INSERT INTO "records" VALUES('report:facts','wiki/pages/sums.md','"wiki/pages/audit-facts-sums-2026-12-25.md"');
CREATE INDEX pages_by_state ON pages (state, errors, warnings);
CREATE INDEX facts_by_topic ON facts (topic);
CREATE INDEX needs_by_fact ON needs (fact);
COMMIT;
PRAGMA user_version = 1;
