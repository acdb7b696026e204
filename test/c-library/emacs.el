;;; emacs.el --- Open, highlight and edit a file, and print what Emacs sees  -*- lexical-binding: t -*-

;; usage: emacs -Q --batch -l emacs.el LANGUAGE FILE
;; The folder in $SITE has parser/libtree-sitter-LANGUAGE.so and queries/.

(require 'treesit)
(require 'python)

(defconst language (intern (pop command-line-args-left)))
(defconst path (pop command-line-args-left))
(setq treesit-extra-load-path (list (expand-file-name "parser" (getenv "SITE")))
      treesit-font-lock-level 4
      python-indent-guess-indent-offset nil)

(define-derived-mode wdl-ts-mode prog-mode "WDL"
  (treesit-parser-create 'wdl)
  (setq-local treesit-font-lock-feature-list '((all))
              treesit-font-lock-settings
              (treesit-font-lock-rules
               :language 'wdl :feature 'all
               '((comment) @font-lock-comment-face
                 ["version" "task" "workflow" "input" "output" "call"] @font-lock-keyword-face
                 (_ name: (identifier) @font-lock-function-name-face)
                 ((identifier) @font-lock-constant-face (:match "\\`[a-m]" @font-lock-constant-face)))))
  (treesit-major-mode-setup))

(defun say (&rest words)
  (princ (format "%s\n" words)))

(defun print-node (node)
  (say 'node node (treesit-node-field-name node) (treesit-node-check node 'named)
       'in (treesit-node-parent node) 'after (treesit-node-prev-sibling node t)
       'before (treesit-node-next-sibling node))
  (mapc #'print-node (treesit-node-children node)))

(defun print-faces ()
  (let ((start (point-min)))
    (while (< start (point-max))
      (let ((end (next-single-property-change start 'face nil (point-max))))
        (when-let* ((face (get-text-property start 'face)))
          (say 'face face start end))
        (setq start end)))))

;; Tree-sitter's own reparse of broken text can differ from its fresh one, so only the verdict on
;; such text is printed, unless it is parsed afresh.
(defun report (title &optional is-fresh)
  (font-lock-flush)
  (save-excursion (font-lock-fontify-region (point-min) (point-max)))
  (let* ((root (treesit-buffer-root-node language))
         (is-broken (treesit-node-check root 'has-error)))
    (princ (format "== %S %s\n" title (if is-broken "broken" "sound")))
    (when (or is-fresh (not is-broken))
      (say 'tree (treesit-node-string root))
      (print-node root)
      (dolist (setting treesit-font-lock-settings)
        (dolist (capture (treesit-query-capture root (car setting)))
          (say 'capture capture)))
      (say 'at (treesit-node-at (point)) (treesit-node-on (pos-bol) (pos-eol)))
      (print-faces))))

(defun goto-row (row)
  (goto-char (point-min))
  (forward-line (1- row)))

(insert-file-contents path)
(funcall (intern (format "%s-ts-mode" language)))
(report 'opened t)
(dolist (edit '((progn (goto-char (point-max)) (re-search-backward "[1-9]") (forward-char) (insert "07"))
                (progn (goto-row 1) (insert "\n"))
                (progn (search-forward "\"") (insert "é€😀"))
                (progn (goto-row 12) (end-of-line) (insert " ("))
                (insert "\"x")
                (delete-char -4)
                (progn (goto-row 8) (kill-line 5))
                (yank)
                (kill-region (point-min) (point-max))
                (yank)
                (narrow-to-region (progn (goto-row 3) (point)) (point-max))
                (widen)
                ;; A node that is held across an edit, before the reparse.
                (let* ((node (treesit-node-at (progn (goto-row 20) (point))))
                       (root (treesit-buffer-root-node language)))
                  (goto-char (point-max))
                  (insert "\n")
                  (unless (treesit-node-check node 'outdated)
                    (say 'held node root (treesit-node-parent node))))
                (replace-string-in-region "e" "ee" (point-min) (point-max))
                (replace-string-in-region "ee" "e" (point-min) (point-max))
                (indent-region (point-min) (point-max))
                (progn (goto-row 12) (end-of-line) (insert " ("))))
  (eval edit t)
  (report edit)
  (garbage-collect))
(mapc #'treesit-parser-delete (treesit-parser-list))
(funcall major-mode)
(report 'reloaded t)

(with-temp-buffer
  (call-process "cat" nil t nil (format "/proc/%d/maps" (emacs-pid)))
  (goto-char (point-min))
  (while (re-search-forward "/.*libtree.*" nil t)
    (message "%s" (match-string 0))))
