// Uses the reports that write_pages.sh wrote, as a reader would. Usage: node page_test.mjs chromium|firefox FOLDER
import "./finding_cases.mjs";
import "./safety_cases.mjs";
import "./search_cases.mjs";
import "./sharing_cases.mjs";
import "./timeline_cases.mjs";
